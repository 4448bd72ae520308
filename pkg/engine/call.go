package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// call is the work on one request.
type call struct {
	*Engine
	// rules are the engine's or, if some are for the request's subresource, the set for that.
	rules   *rule.Set
	ctx     context.Context
	request *admissionv1.AdmissionRequest
	kind    kubeschema.GroupKind
	// namespace is "" for a cluster-scoped object, and a Namespace's own name.
	namespace string
	clock     clock

	// requested is the object as the request has it. So is sent, except that for a Pod's subresource it is joined to the Pod.
	requested, sent *jsontree.Node
	// boundPodErr is why the Pod of a Binding could not be read. It fails every rule for the Binding.
	boundPodErr error
	// hasRecord is false if neither the object nor the stored one can have a record.
	hasRecord bool
	// knownKind is what describedKind has returned.
	knownKind *kubeschema.Kind
	// start says what has been taken out of it.
	start record.Start
	// inherited has the digests that the request brings for some tags, by their full references.
	inherited map[string]string
	// failedAuthors names the rules whose earlier edits stay because they have failed.
	failedAuthors sets.Set[string]
	// heldEarlier are the withdrawn edits that were put back because a guard keeps them in any case.
	heldEarlier []Withdrawn
	// object is what the rules run on. They make edited copies, and never change it.
	object *jsontree.Node
	progress
	// laterPass is what Result.LaterPass will have.
	laterPass *LaterPass
	// fault is the first panic that was contained.
	fault *Fault

	// lists and differ keep what they have found out about the object's lists, from one rule to the next.
	lists  merge.Lists
	differ record.Differ

	// These are fetched or worked out when they are first needed.
	stored, requestValue, namespaceValue func() (*jsontree.Node, error)
	history                              func() *record.History
	ownerSelector                        func() labels.Requirements
	objects                              map[ObjectKey]found
	images                               map[ImageQuery]ImageAnswer
	workloadSkipList                     *exempt.SkipList
}

// progress is what running the rules on one object has come to so far.
type progress struct {
	// candidates are the rules that may match, in the order that they run.
	candidates []*candidate
	// changes are those of the latest attempt, in the order that they were made, and passes counts its passes.
	changes []change
	passes  int
	// dropped has the rules that have failed for good, in the order that they did.
	dropped []*candidate
	// standingBack has what each default step leaves out of this object.
	standingBack map[*rule.Step]*fieldpath.Index[*standBack]
	// recalls counts the defaults that have been given a second look.
	recalls    int
	knownWrite *validity.Write
}

func newCall(ctx context.Context, e *Engine, request *admissionv1.AdmissionRequest) *call {
	c := &call{Engine: e, ctx: ctx, request: request, clock: newClock(ctx)}
	c.rules = cmp.Or(e.set.ForSubresource(c.subresource()), e.set)
	c.kind = kubeschema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
	switch {
	case c.kind == kubeschema.NamespaceKind:
		c.namespace = request.Name
	case !c.rules.ClusterScoped(c.kind):
		c.namespace = request.Namespace
	}
	c.stored = sync.OnceValues(c.parseOldObject)
	c.history = sync.OnceValue(c.readHistory)
	c.requestValue = sync.OnceValues(c.describeRequest)
	c.namespaceValue = sync.OnceValues(c.fetchNamespace)
	if e.options.Owners != nil {
		c.ownerSelector = sync.OnceValue(c.fetchOwnerSelector)
	}
	return c
}

// mutate answers the request: it finds the rules that may match, decides what
// they make of the object, and reports that as a patch, warnings and a trace.
func (c *call) mutate() (Result, error) {
	if reason := c.whyRequestIsIgnored(); reason != "" {
		return c.leftAlone(reason), nil
	}
	c.hasRecord = c.followsRecords() && (record.MayBeIn(c.request.Object.Raw) || record.MayBeIn(c.request.OldObject.Raw))
	if !c.rules.Covers(c.kind) && !c.hasRecord && !c.options.Explain && !c.mayOptOut() {
		return Result{}, nil // The object need not even be looked at.
	}
	object, err := parseObject(c.ctx, "object", c.request.Object.Raw)
	if err != nil {
		return Result{}, err
	}
	c.requested = object
	if c.sent, err = c.joinToPod(); err != nil {
		return Result{}, err
	}
	c.object = c.sent
	if reason := c.whyObjectIsExempt(); reason != "" {
		return c.leftAlone(reason), nil
	}
	if c.kind == kubeschema.NamespaceKind {
		// A request has no name if the object has only a generateName.
		c.namespace = cmp.Or(c.namespace, kubeschema.Name(c.object))
	}

	decide := c.decide
	if c.hasRecord {
		decide = c.decideOnOwnObject
	}
	decided, err := decide()
	if err != nil {
		return Result{}, err
	}
	result := c.report(decided)
	c.reportVainOptOuts(&result)
	if result.Patch == nil && result.Warnings == nil && result.Denial == "" {
		return result, nil
	}

	// A replacement may leave out the deletion timestamp, which the API server then puts back,
	// so oldObject can make the object exempt too. Looking only now spares most requests its parsing.
	oldObject, err := c.stored()
	if err != nil {
		return Result{}, err
	}
	if reason := exempt.Reason(c.kind, oldObject); reason != "" {
		return c.leftAlone(reason), nil
	}
	return result, nil
}

// whyRequestIsIgnored returns "" for a request that rules may act on.
func (c *call) whyRequestIsIgnored() string {
	switch {
	case c.request.Operation != admissionv1.Create && c.request.Operation != admissionv1.Update:
		return "the request is not a CREATE or an UPDATE"
	case c.subresource() != "" && c.set.ForSubresource(c.subresource()) == nil:
		return "the request is for the subresource " + c.request.SubResource
	default:
		return ""
	}
}

// whyObjectIsExempt returns "" for an object that rules may change.
func (c *call) whyObjectIsExempt() string {
	if reason := exempt.Reason(c.kind, c.object); reason != "" {
		return reason
	}
	if exempt.OptsOut(c.object, c.options.OptOutLabel) {
		return "the object has the label " + c.options.OptOutLabel
	}
	return ""
}

// leftAlone returns the answer to a request on which no rule runs.
func (c *call) leftAlone(reason string) Result {
	var result Result
	if c.options.Explain {
		for _, r := range c.rules.Rules() {
			result.Trace = append(result.Trace, RuleTrace{Rule: r.Name, Outcome: Skipped, Reason: reason})
		}
	}
	return result
}

// parseOldObject returns nil on CREATE.
func (c *call) parseOldObject() (*jsontree.Node, error) {
	if c.request.Operation != admissionv1.Update {
		return nil, nil
	}
	return parseObject(c.ctx, "oldObject", c.request.OldObject.Raw)
}

// parseObject takes the tree that package webhook has made of the request's object, if there is one.
func parseObject(ctx context.Context, name string, data []byte) (*jsontree.Node, error) {
	object, err := jsontree.TakeOrParse(ctx, data)
	if err == nil && object.Kind() != jsontree.Object {
		err = errors.New("not a JSON object")
	}
	if err != nil {
		return nil, fmt.Errorf("request.%s: %w", name, err)
	}
	return object, nil
}
