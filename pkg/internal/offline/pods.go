package offline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// A rule can compute a value from a Pod's name, owner or hash. Those are made up here, and must
// not reach a manifest. So the rules run on two Pods, and only the edits that both get are shown.
var (
	firstPod  = kubeschema.MadeUpIdentity
	secondPod = kubeschema.PodIdentity{Suffix: "7b4c9f8d5", UID: "22222222-2222-4222-9222-222222222222", Ordinal: 1}
)

// workload is an object from whose templates a controller makes Pods.
type workload struct {
	kind    *kubeschema.Kind
	version kubeschema.Version
	// document has the object as it was read, and object is as the rules left it.
	document yamlread.Document
	object   *jsontree.Node
	// namespace is that of its Pods.
	namespace string
}

func (w workload) templates() kubeschema.Pods { return w.kind.Templates(w.version.Type, w.object) }

// podReview is what the rules did to one Pod of a workload.
type podReview struct {
	// bare has only what the template gives, sent has the controller's additions too, and mutated has the rules' edits as well.
	bare, sent, mutated *jsontree.Node
	// outcome is about the workload's document, but its Edits have paths from the top of the Pod.
	outcome Outcome
	trace   []engine.RuleTrace
}

// addPodEdits runs the rules on the Pods that would be made from an outcome's object, and puts their edits into its template.
func (m *Mutator) addPodEdits(
	ctx context.Context, rules *rule.Set, request *admissionv1.AdmissionRequest, document yamlread.Document, outcome Outcome,
) (Outcome, error) {
	object, err := jsontree.Apply(document.Value, outcome.Edits...)
	if err != nil {
		return Outcome{}, err
	}
	// A custom kind that is cluster-scoped does not say where its Pods go.
	namespace := cmp.Or(request.Namespace, m.defaultNamespace, metav1.NamespaceDefault)
	if m.namespaces.optsOut(namespace, m.options.OptOutLabel) {
		return outcome, nil
	}
	for _, kind := range rules.Kinds(groupKindOf(request)) {
		w := workload{document: document, kind: kind, version: kind.Version(request.Kind.Version), object: object, namespace: namespace}
		shown, err := m.showPods(ctx, rules, w, &outcome)
		if err != nil {
			return Outcome{}, err
		}
		if shown != object {
			// A Pod's edit may undo one of the template's, so the two are not simply listed in turn.
			outcome.Edits = jsontree.Diff(document.Value, shown)
			object = shown
		}
	}
	return outcome, nil
}

// showPods returns the workload with its Pods' edits in its templates, and adds their failures and warnings to the outcome.
func (m *Mutator) showPods(ctx context.Context, rules *rule.Set, w workload, outcome *Outcome) (*jsontree.Node, error) {
	templates := w.templates()
	places := templates.Places()
	reviews := make([]*templateReview, len(places))
	for i, template := range templates.Nodes() {
		var err error
		if reviews[i], err = m.reviewTemplate(ctx, rules, w, template, places[i].Path, outcome); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(reviews, func(review *templateReview) bool { return review != nil }) {
		return w.object, nil
	}

	podType := rules.Catalog().Kind(kubeschema.PodKind).Versions[0].Type
	shown, omissions := w.withPodEdits(ctx, podType, reviews, &m.crds)
	for _, omitted := range omissions {
		message := fmt.Sprintf("its Pods get an edit that is not shown, of %s: %s", w.describe(omitted.path), omitted.reason)
		outcome.warnings = append(outcome.warnings, warning{place: outcome.Object.Locate(), message: message})
	}
	return shown, nil
}

// describe returns a path from the top of the Pod, unless that would not say which template it is about.
func (w workload) describe(path fieldpath.Path) fieldpath.Path {
	if w.kind.HasPodsInLists() {
		return path
	}
	return path[len(w.kind.TemplatePath()):]
}

// templateReview is what the rules did to two Pods of the template at a path.
type templateReview struct {
	path          fieldpath.Path
	first, second podReview
}

// reviewTemplate returns nil if the template has no Pods, or they get no edits.
func (m *Mutator) reviewTemplate(
	ctx context.Context, rules *rule.Set, w workload, template *jsontree.Node, path fieldpath.Path, outcome *Outcome,
) (*templateReview, error) {
	if !w.kind.MakesPods(template) {
		return nil, nil
	}
	about := subject{Document: w.document, isPod: true}
	first, err := m.reviewPod(ctx, rules, w, template, about, firstPod)
	if err != nil {
		return nil, err
	}
	var ofWhich string
	if w.kind.HasPodsInLists() {
		ofWhich = " (from " + path.String() + ")"
	}
	if m.options.Explain {
		m.options.Notes.Trace(about.Locate()+ofWhich, admissionv1.Create, first.trace, nil)
	}
	for _, failure := range first.outcome.Failures {
		failure.Reason += ofWhich
		outcome.Failures = append(outcome.Failures, failure)
	}
	for _, ofPod := range first.outcome.warnings {
		ofPod.place += ofWhich
		outcome.warnings = append(outcome.warnings, ofPod)
	}
	if first.mutated == first.sent {
		return nil, nil
	}
	second, err := m.reviewPod(ctx, rules, w, template, about, secondPod)
	return &templateReview{path: path, first: first, second: second}, err
}

func (m *Mutator) reviewPod(ctx context.Context, rules *rule.Set, w workload, template *jsontree.Node, about subject, identity kubeschema.PodIdentity) (podReview, error) {
	review := podReview{bare: kubeschema.BarePod(template)}
	review.sent = withNamespace(w.kind.CompletePod(review.bare, w.object, identity), w.namespace)
	request, err := rules.Catalog().NewRequest(review.sent, nil)
	if err != nil {
		return podReview{}, err
	}
	request.UserInfo = m.podCreator(w.kind)
	options := m.engineOptions()
	options.Owners = w
	result, err := engine.New((*engine.Rules)(rules), options).Mutate(ctx, request)
	if err != nil {
		return podReview{}, fmt.Errorf("%s: %w", about.ObjectName(), err)
	}
	review.trace = result.Trace
	review.outcome, err = newOutcome(about, result, failuresIn(result.Trace, rules, about, m.options.WarnOnFailure))
	if err != nil {
		return podReview{}, err
	}
	review.mutated, err = jsontree.Apply(review.sent, review.outcome.Edits...)
	return review, err
}

// podCreator returns the user who creates a kind's Pods. An operator's account is not known, so the given user stands in for it.
func (m *Mutator) podCreator(kind *kubeschema.Kind) authenticationv1.UserInfo {
	account := kind.PodController()
	if account == "" {
		return m.options.User
	}
	return authenticationv1.UserInfo{
		Username: "system:serviceaccount:" + metav1.NamespaceSystem + ":" + account,
		Groups:   []string{"system:serviceaccounts", "system:serviceaccounts:" + metav1.NamespaceSystem, "system:authenticated"},
	}
}

// Selector implements engine.Owners. Like the server, it knows the selectors of built-in kinds alone.
func (w workload) Selector(context.Context, string, metav1.OwnerReference) (*metav1.LabelSelector, error) {
	if !w.kind.Builtin {
		return nil, nil
	}
	written := w.object.Get(w.kind.SelectorPath()...)
	if written == nil {
		return nil, nil
	}
	var selector metav1.LabelSelector
	if err := json.Unmarshal(written.JSON(), &selector); err != nil {
		return nil, err
	}
	return &selector, nil
}

// noteUnseenPods tells, once, of a workload that would look untouched only because the rules are for its Pods.
func (m *Mutator) noteUnseenPods(rules *rule.Set, request *admissionv1.AdmissionRequest, about subject) {
	gk := groupKindOf(request)
	if m.notedUnseenPods || rules.Covers(gk) || !rules.Covers(kubeschema.PodKind) {
		return
	}
	if kind := rules.Catalog().Kind(gk); kind.MakesPods(kind.Pod(about.Value)) {
		m.notedUnseenPods = true
		m.options.Notes.UnseenPods(about.Locate())
	}
}
