// Package engine runs rules on an admission request, and returns a JSON Patch
// that it has proven against the original. It does no I/O.
//
// To read it, start at call.mutate, and go on to the loop in decide.go.
package engine

import (
	"context"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// Rules are Mutations that have passed every check. They come from Parse or
// Compile, never change, and can be shared among engines.
type Rules rule.Set

// Parse compiles the Mutations in the text of a YAML or JSON file, checking
// custom kinds against any CRDs given. Its error lists every problem by line.
func Parse(file string, text []byte, crds ...*apiextensionsv1.CustomResourceDefinition) (*Rules, error) {
	definitions, err := rule.Read(file, text)
	if err != nil {
		return nil, err
	}
	set, err := rule.CompileAll(definitions, kubeschema.NewCatalog(crds...))
	return (*Rules)(set), err
}

// Compile is Parse for Mutations that are already decoded.
func Compile(mutations []v1alpha1.Mutation, crds ...*apiextensionsv1.CustomResourceDefinition) (*Rules, error) {
	definitions := make([]rule.Definition, len(mutations))
	for i := range mutations {
		definitions[i] = rule.FromObject(&mutations[i])
	}
	set, err := rule.CompileAll(definitions, kubeschema.NewCatalog(crds...))
	return (*Rules)(set), err
}

// Options configure an Engine. The zero value suits a webhook.
type Options struct {
	// Namespaces is asked at most once for a request. Without it, every namespace is unknown.
	Namespaces Namespaces
	// Owners is asked only if a rule adds a label to an object that a controller
	// claims by its labels. Without it, or if it fails, the label is added.
	Owners Owners
	// Objects is asked at most once for each object in a request. Without it, every lookup fails.
	Objects Objects
	// BoundPods is asked for the Pod of a Binding that a rule may match, and need give only its
	// metadata. Without it, rules see the Binding alone, and may overwrite what the Pod has.
	BoundPods Objects
	// Registries is asked each query at most once in a request. Without it, every query fails.
	Registries Registries
	// QuoteSources lets a warning or a denial quote what Objects and Registries gave. It
	// suits a command whose user has those in files, and no webhook.
	QuoteSources bool
	// Explain adds the rules that did not match to Result.Trace, with the reason.
	Explain bool
	// Preview is for a command that shows what would change, and sends no patch. It fills in
	// Result.Differences. A Pod that is created with a record counts as a stored Pod that
	// is made anew, so the edits in that are taken out, as for any other kind.
	Preview bool
	// AllowRollout lets an UPDATE restart pods, for a change that a user asked for.
	AllowRollout bool
	// OptOutLabel, if not empty, is the key of a label. An object or a pod template
	// that has it set to "true" is left alone.
	OptOutLabel string
	// WholeLists lets the patch replace a list in which many items change, where the API server applies
	// that sooner. It suits a webhook, whose patch is applied to the very object that it was made for.
	WholeLists bool
	// Recording says what is done with the annotation in which edits are recorded.
	Recording Recording
	// Installation is noted with each edit. Webhooks that run different rules on the same objects
	// need different names here, or each takes the other's rules for deleted ones, and their edits out.
	Installation string
}

// Recording is a way to treat the record of edits, v1alpha1.EditsAnnotation.
type Recording uint8

const (
	// WriteRecord takes out the edits that a record lists, and records those that the rules make.
	WriteRecord Recording = iota
	// FollowRecord takes them out too, but writes no record, since a manifest is the user's own.
	// An object that changes loses the record that it had.
	FollowRecord
	// LeaveRecord suits an engine that has only some of the rules which edit an object. It
	// takes out only the edits of its own rules, and leaves the annotation as it is.
	LeaveRecord
)

// Engine runs one set of rules. It is safe for concurrent use.
type Engine struct {
	set     *rule.Set
	options Options
	crds    validity.CRDValidators
	// encode is a field so that tests can break it, and see verification work.
	encode func([]jsontree.Edit) []byte
	// runStep is turn.runStep. It is a field so that tests can make a rule slow.
	runStep func(*turn, *rule.Step, *jsontree.Node) (*jsontree.Node, error)
}

// New returns an engine for the rules.
func New(rules *Rules, options Options) *Engine {
	return &Engine{set: (*rule.Set)(rules), options: options, encode: jsontree.EncodePatch, runStep: (*turn).runStep}
}

// Mutate runs the rules on a request, whose Namespace is empty if its object is
// cluster-scoped. The Result shares no memory with the request.
//
// If ctx has a deadline, each rule gets a share of the time until then. One that
// needs more fails, so that the Result comes in time with the edits of the others.
//
// A rule's failure, or a panic, is reported in the Result. An error means that
// the request is malformed or that ctx ended.
func (e *Engine) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (result Result, err error) {
	c := newCall(ctx, e, request)
	defer func() {
		if cause := recover(); cause != nil {
			result, err = c.recovered(cause), nil
		}
		result.GenerateName = strings.Clone(c.sent.Get("metadata", "generateName").Text())
	}()
	return c.mutate()
}
