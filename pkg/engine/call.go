package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// call is the work on one request.
type call struct {
	*Engine
	ctx     context.Context
	request *admissionv1.AdmissionRequest
	kind    kubeschema.GroupKind
	// namespace is "" for a cluster-scoped object, and a Namespace's own name.
	namespace string

	sent *jsontree.Node
	runs []*run
	// changes are those of the latest attempt to settle, in order.
	changes []change
	// dropOrder has the rules that have failed for good, as that happened.
	dropOrder []*run
	// standingBack has what each default step leaves out of this object.
	standingBack map[*rule.Step]*fieldpath.Index[*standBack]
	// recalls counts the defaults that have been given a second look.
	recalls int
	checked []*validity.Write
	clock   clock
	// fault is the first panic that was contained.
	fault *Fault

	// These are fetched when first needed.
	stored, requestValue, namespaceValue func() (*jsontree.Node, error)
	ownerSelector                        func() labels.Requirements
}

// run is what one rule does in one call.
type run struct {
	*rule.Rule
	plan    *rule.Plan
	matched bool
	// skipped says why the rule did not match when it was last tried.
	skipped string
	// failure is why it failed when it was last tried, which was on triedOn.
	failure error
	triedOn *jsontree.Node
	// hadEdits is set once its edits have been in any attempt.
	hadEdits bool
	// dropped makes the failure final.
	dropped bool
	// among has the other rules whose edits were in when it was dropped, or that had taken its time.
	among []*run
	// overridden are its defaults that found their setting present in another spelling.
	overridden []merge.Overridden
}

// enforced reports whether the rule has a part in the next attempt.
func (r *run) enforced() bool { return r.plan != nil && !r.Audits() && !r.dropped }

// change is one rule's effect in one pass.
type change struct {
	run           *run
	pass          int
	before, after *jsontree.Node
	replaced      bool
	defaults      []defaultStep
}

func newCall(ctx context.Context, e *Engine, request *admissionv1.AdmissionRequest) *call {
	c := &call{Engine: e, ctx: ctx, request: request, namespace: request.Namespace, clock: newClock(ctx)}
	c.kind = kubeschema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
	if c.kind == kubeschema.NamespaceKind {
		c.namespace = request.Name
	} else if e.rules.ClusterScoped(c.kind) {
		c.namespace = ""
	}
	c.stored, c.requestValue, c.namespaceValue = sync.OnceValues(c.parseStored), sync.OnceValues(c.describeRequest), sync.OnceValues(c.fetchNamespace)
	if e.options.Owners != nil {
		c.ownerSelector = sync.OnceValue(c.fetchOwnerSelector)
	}
	return c
}

func (c *call) mutate() (Result, error) {
	if reason := c.ignoredRequest(); reason != "" {
		return c.untouched(reason), nil
	}
	if !c.rules.Covers(c.kind) && !c.options.Explain {
		return Result{}, nil
	}
	var err error
	if c.sent, err = parseObject("object", c.request.Object.Raw); err != nil {
		return Result{}, err
	}
	if reason := exempt.Reason(c.kind, c.sent); reason != "" {
		return c.untouched(reason), nil
	}
	if exempt.OptsOut(c.sent, c.options.OptOutLabel) {
		return c.untouched("the object has the label " + c.options.OptOutLabel), nil
	}
	if c.kind == kubeschema.NamespaceKind {
		c.namespace = cmp.Or(c.namespace, kubeschema.Name(c.sent))
	}
	if c.options.Explain {
		c.enlist(c.rules.Rules())
	} else {
		c.enlist(c.rules.Candidates(c.kind, c.namespace, c.sent))
	}
	outcome, err := c.decide()
	if err != nil {
		return Result{}, err
	}
	result := c.report(outcome)
	// A replacement may omit the deletion timestamp, which the API server puts
	// back. Looking only now spares most requests the parsing of the stored object.
	if result.Patch != nil || result.Warnings != nil || result.Denial != "" {
		stored, err := c.stored()
		if reason := exempt.Reason(c.kind, stored); err != nil || reason != "" {
			return c.untouched(reason), err
		}
	}
	return result, nil
}

func (c *call) ignoredRequest() string {
	switch {
	case c.request.Operation != admissionv1.Create && c.request.Operation != admissionv1.Update:
		return "the request is not a CREATE or an UPDATE"
	case c.request.SubResource != "":
		return "the request is for a subresource"
	default:
		return ""
	}
}

func (c *call) untouched(reason string) (result Result) {
	if c.options.Explain {
		for _, r := range c.rules.Rules() {
			result.Trace = append(result.Trace, RuleTrace{Rule: r.Name, Outcome: Skipped, Reason: reason})
		}
	}
	return result
}

func (c *call) parseStored() (*jsontree.Node, error) {
	if c.request.Operation != admissionv1.Update {
		return nil, nil
	}
	return parseObject("oldObject", c.request.OldObject.Raw)
}

func parseObject(name string, data []byte) (*jsontree.Node, error) {
	object, err := jsontree.Parse(data)
	if err == nil && object.Kind() != jsontree.Object {
		err = errors.New("not a JSON object")
	}
	if err != nil {
		return nil, fmt.Errorf("request.%s: %w", name, err)
	}
	return object, nil
}
