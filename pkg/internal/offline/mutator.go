// Package offline runs rules on manifests, with no cluster. It stands in for the
// API server: it makes an admission request of each object, sends it to the
// engine, and splices the answer into the text of the object's file.
package offline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// ErrNoRules is the error for a document that brings no rule although Options.NeedFunctionConfig is set.
var ErrNoRules = errors.New("no rules")

// Options give the parts of a request that a manifest does not, and say what to make of the answer.
type Options struct {
	// User is what rules see in request.userInfo.
	User authenticationv1.UserInfo
	// OptOutLabel is as in engine.Options. It also leaves out the objects of a namespace that has it.
	OptOutLabel string
	// WarnOnFailure makes the failure of a rule fatal only if it denies the object, as in the webhook.
	WarnOnFailure bool
	// Pods also runs the rules on the Pods that would be made from each workload, and
	// puts their edits into its pod template.
	Pods bool
	// Explain has Notes told what each rule did to each object, and why.
	Explain bool
	// NeedFunctionConfig says that the user gave no rules, so each document
	// must be a ResourceList that brings a rule of its own.
	NeedFunctionConfig bool
	// Registries, if not nil, is asked about the images that State does not describe.
	Registries engine.Registries
	// Notes must not be nil.
	Notes Notes
}

// Mutator runs one set of rules on manifests. It is not safe for concurrent use.
type Mutator struct {
	rules   *rule.Set
	options Options
	// defaultNamespace is that of objects that name none. If it is empty, they go to "default".
	defaultNamespace string
	objects          *fileObjects
	namespaces       *fileNamespaces
	images           *fileImages
	oldObjects       oldObjects
	// crds check a custom object that has been given the edits of its Pods.
	crds            validity.CRDValidators
	notedUnseenPods bool
	// pageSize is a field so that tests can cut short Lists too.
	pageSize int
}

// Result is what the rules did to one document.
type Result struct {
	// Value is the document as the rules leave it. A denied object stays as it was sent.
	Value *jsontree.Node
	// Outcomes has one entry, or for a List one for each item. It can be read more than once.
	Outcomes iter.Seq2[int, Outcome]
}

// NewMutator reads the files that state names. The inputs are all the files that
// will be given to MutateFile: an object in any of them can be read for every one.
func NewMutator(ctx context.Context, rules *rule.Set, inputs []*yamledit.File, state State, options Options) (*Mutator, error) {
	m := &Mutator{
		rules:            rules,
		options:          options,
		defaultNamespace: state.DefaultNamespace,
		pageSize:         pageSize,
	}
	if err := m.readState(ctx, inputs, state); err != nil {
		return nil, err
	}
	return m, nil
}

// MutateFile runs the rules on a file's objects, and records the changes in file.
// It hands each document's result to visit before it reads the next, so that a
// long stream need not be held in memory in its parsed form. Nor is a long List.
//
// The failure of a rule is not an error here, but a part of the result.
func (m *Mutator) MutateFile(ctx context.Context, file *yamledit.File, visit func(Result)) error {
	for document, err := range yamlread.PagedManifests(file.Name, file.Data, m.pageSize) {
		if err != nil {
			return err
		}
		result, err := m.mutateDocument(ctx, file, document)
		if err != nil {
			return err
		}
		visit(result)
	}
	return nil
}

func (m *Mutator) mutateDocument(ctx context.Context, file *yamledit.File, document yamlread.Paged) (Result, error) {
	m.reportSlips(document.First)
	rules, err := m.rulesFor(document.First)
	if err != nil {
		return Result{}, err
	}
	if err := m.objects.learnLookups(rules); err != nil {
		return Result{}, err
	}
	m.namespaces.areNeeded = slices.ContainsFunc(rules.Rules(), (*rule.Rule).NeedsNamespace)
	if document.IsCut() {
		return m.mutatePages(ctx, rules, file, document)
	}
	outcomes, err := m.mutateObjects(ctx, rules, document.First)
	if err != nil {
		return Result{}, err
	}
	return m.revise(file, document.First, outcomes)
}

// mutateObjects returns an outcome for each of a document's objects.
func (m *Mutator) mutateObjects(ctx context.Context, rules *rule.Set, document yamlread.Document) ([]Outcome, error) {
	webhook := engine.New((*engine.Rules)(rules), m.engineOptions())
	var outcomes []Outcome
	for _, object := range yamlread.Objects(document) {
		outcome, err := m.mutateObject(ctx, webhook, rules, object)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// revise records in file the edits of a whole document's objects.
func (m *Mutator) revise(file *yamledit.File, document yamlread.Document, outcomes []Outcome) (Result, error) {
	revision, err := yamledit.Revise(document, documentEdits(document, outcomes))
	if err != nil {
		return Result{}, err
	}
	if revision.Reencoded {
		m.options.Notes.LayoutLost(document)
	}
	file.Add(revision)
	return Result{Value: revision.Value, Outcomes: slices.All(outcomes)}, nil
}

// documentEdits returns the edits of a document's objects, with paths from the top of the document.
func documentEdits(document yamlread.Document, outcomes []Outcome) []jsontree.Edit {
	var edits []jsontree.Edit
	for i, object := range yamlread.Objects(document) {
		for _, edit := range outcomes[i].Edits {
			edit.Path = slices.Concat(object.Path, edit.Path)
			edits = append(edits, edit)
		}
	}
	return edits
}

func (m *Mutator) engineOptions() engine.Options {
	return engine.Options{
		Namespaces:   m.namespaces,
		Owners:       absentOwners{},
		Objects:      m.objects,
		BoundPods:    boundPods{m.objects},
		Registries:   m.images,
		QuoteSources: true,
		Explain:      m.options.Explain,
		OptOutLabel:  m.options.OptOutLabel,
		Recording:    engine.FollowRecord,
	}
}

func (m *Mutator) rulesFor(document yamlread.Document) (*rule.Set, error) {
	if hasFunctionConfig(document) {
		return withFunctionConfig(m.rules, document)
	}
	if m.options.NeedFunctionConfig {
		return nil, ErrNoRules
	}
	return m.rules, nil
}

func (m *Mutator) mutateObject(ctx context.Context, webhook *engine.Engine, rules *rule.Set, object yamlread.Document) (Outcome, error) {
	if isBareKustomization(object) {
		return Outcome{Object: object.Location()}, nil
	}
	request, err := m.newRequest(object.Value)
	if err != nil {
		return Outcome{}, err
	}
	m.warnOfUnknownKind(object, groupKindOf(request))
	if m.namespaces.optsOut(request.Namespace, m.options.OptOutLabel) {
		if m.options.Explain {
			m.options.Notes.LeftOut(object, m.options.OptOutLabel)
		}
		return Outcome{Object: object.Location()}, nil
	}
	result, err := webhook.Mutate(ctx, request)
	if err != nil {
		return Outcome{}, fmt.Errorf("%s: %w", object.ObjectName(), err)
	}
	if m.options.Explain {
		m.options.Notes.Trace(object.Locate(), request.Operation, result.Trace, result.Withdrawn)
	}
	about := subject{Document: object}
	outcome, err := newOutcome(about, result, failuresIn(result.Trace, rules, about, m.options.WarnOnFailure))
	if err != nil {
		return Outcome{}, err
	}
	restoring, err := restorePipelineAnnotations(object.Value, result.Object)
	if err != nil {
		return Outcome{}, err
	}
	outcome.Edits = append(outcome.Edits, restoring...)
	outcome, err = m.addSubresourceEdits(ctx, webhook, rules, request, about, outcome)
	if err != nil {
		return Outcome{}, err
	}

	switch {
	case outcome.Denied():
		return outcome, nil // It is never stored, and so has no Pods.
	case m.options.Pods:
		return m.addPodEdits(ctx, rules, request, object, outcome)
	default:
		m.noteUnseenPods(rules, request, about)
		return outcome, nil
	}
}

// warnOfUnknownKind catches a slip such as a Deployment with the apiVersion v1,
// which would otherwise pass for an object that no rule matches. A custom kind
// cannot be mistaken for one, because its group always has a dot in it.
func (m *Mutator) warnOfUnknownKind(object yamlread.Document, kind kubeschema.GroupKind) {
	if strings.Contains(kind.Group, ".") || kind == kubeschema.BindingKind || m.rules.Catalog().Kind(kind).Builtin {
		return
	}
	apiVersion := object.Value.Get("apiVersion").Text()
	m.options.Notes.Warning(object.Locate(), fmt.Sprintf("apiVersion %s has no kind %q", apiVersion, kind.Kind))
}
