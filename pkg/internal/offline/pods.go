package offline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// A rule can compute a value from a Pod's name, owner or hash. Those are made up here, and must
// not reach a manifest. So the rules run on two Pods, and only the edits that both get are shown.
var (
	firstPod  = kubeschema.PodIdentity{Suffix: "5d8f7c6b94", UID: "11111111-1111-4111-8111-111111111111", Ordinal: 0}
	secondPod = kubeschema.PodIdentity{Suffix: "7b4c9f8d5", UID: "22222222-2222-4222-9222-222222222222", Ordinal: 1}
)

// workload is an object from whose template a controller makes Pods.
type workload struct {
	kind    *kubeschema.Kind
	version kubeschema.Version
	// object is as the rules left it.
	object *jsontree.Node
	// namespace is that of its Pods.
	namespace string
}

// podReview is what the rules did to one Pod of a workload.
type podReview struct {
	// bare has only what the template gives, sent has the controller's additions too, and mutated has the rules' edits as well.
	bare, sent, mutated *jsontree.Node
	// outcome is about the workload's document, but its Edits have paths from the top of the Pod.
	outcome Outcome
	trace   []engine.RuleTrace
}

// addPodEdits runs the rules on the Pods that would be made from an outcome's object, and puts their edits into its template.
func (m *Mutator) addPodEdits(ctx context.Context, rules *rule.Set, request *admissionv1.AdmissionRequest, outcome Outcome) (Outcome, error) {
	object, err := jsontree.Apply(outcome.Object.Value, outcome.Edits...)
	if err != nil {
		return Outcome{}, err
	}
	// A custom kind that is cluster-scoped does not say where its Pods go.
	namespace := cmp.Or(request.Namespace, m.defaultNamespace, metav1.NamespaceDefault)
	if m.namespaces.optsOut(namespace, m.options.OptOutLabel) {
		return outcome, nil
	}
	for _, kind := range rules.Kinds(groupKindOf(request)) {
		if !kind.MakesPods(object) {
			continue
		}
		w := workload{kind: kind, version: kind.Version(request.Kind.Version), object: object, namespace: namespace}
		shown, err := m.showPods(ctx, rules, w, &outcome)
		if err != nil {
			return Outcome{}, err
		}
		if shown != object {
			// A Pod's edit may undo one of the template's, so the two are not simply listed in turn.
			outcome.Edits = jsontree.Diff(outcome.Object.Value, shown)
			object = shown
		}
	}
	return outcome, nil
}

// showPods returns the workload with its Pods' edits in its template, and adds their failures and warnings to the outcome.
func (m *Mutator) showPods(ctx context.Context, rules *rule.Set, w workload, outcome *Outcome) (*jsontree.Node, error) {
	about := subject{Document: outcome.Object, isPod: true}
	first, err := m.reviewPod(ctx, rules, w, about, firstPod)
	if err != nil {
		return nil, err
	}
	if m.options.Explain {
		m.options.Notes.Trace(about.Locate(), admissionv1.Create, first.trace, nil)
	}
	outcome.Failures = append(outcome.Failures, first.outcome.Failures...)
	outcome.warnings = append(outcome.warnings, first.outcome.warnings...)
	if first.mutated == first.sent {
		return w.object, nil
	}

	second, err := m.reviewPod(ctx, rules, w, about, secondPod)
	if err != nil {
		return nil, err
	}
	podType := rules.Catalog().Kind(kubeschema.PodKind).Versions[0].Type
	shown, omissions := w.withPodEdits(ctx, podType, first, second, &m.crds)
	for _, omitted := range omissions {
		message := fmt.Sprintf("its Pods get an edit that is not shown, of %s: %s", omitted.path, omitted.reason)
		outcome.warnings = append(outcome.warnings, warning{place: outcome.Object.Locate(), message: message})
	}
	return shown, nil
}

func (m *Mutator) reviewPod(ctx context.Context, rules *rule.Set, w workload, about subject, identity kubeschema.PodIdentity) (podReview, error) {
	review := podReview{bare: w.kind.BarePod(w.object)}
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
	written := w.object.Get(w.kind.SelectorPath()...)
	if !w.kind.Builtin || written == nil {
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
	if rules.Catalog().Kind(gk).MakesPods(about.Value) {
		m.notedUnseenPods = true
		m.options.Notes.UnseenPods(about.Locate())
	}
}
