package derive

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilsets "k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/lint"
)

const (
	narrowIt  = "This matches more than the object that it was derived from. Narrow match before you install it."
	movedNote = "It edits each new Pod and not its template, where an outage would undo the edit. --templates edits the template."
)

// writer gathers the rules of some groups.
type writer struct {
	options Options
	groups  []group

	text  []byte
	rules []*rule.Rule
	// sources has the pair of each rule, by its name.
	sources map[string]*pair
	// hasMoved is set once the edits of a template have become a rule for Pods.
	hasMoved bool
}

// proposal is one rule, before it is written.
type proposal struct {
	name, comment string
	kind          *kubeschema.Kind
	match         v1alpha1.Match
	edits         []edit
	// mayMove lets draft make it a rule for the kind's Pods.
	mayMove bool
}

func newWriter(options Options, groups []group) *writer {
	return &writer{options: options, groups: groups, sources: map[string]*pair{}}
}

// writeAll returns rules that load and lint clean together.
func (w *writer) writeAll() (*rule.Set, error) {
	for _, g := range w.groups {
		if err := w.writeGroup(g); err != nil {
			return nil, err
		}
	}
	set, err := rule.NewSet(w.options.Catalog, w.rules...)
	if err != nil {
		return nil, err
	}
	if warnings := draft.Warnings(set); len(warnings) > 0 {
		return nil, w.sources[warnings[0].Rule].unwritable("lint would warn of its rule: " + warnings[0].Message)
	}
	return set, nil
}

func (w *writer) writeGroup(g group) error {
	whole := proposal{name: w.nameOf(g), kind: g.kind, match: g.match, edits: g.edits}
	if !g.isByName() {
		whole.comment = narrowIt
	}
	written, err := w.write(g, whole)
	if err != nil {
		return err
	}
	if w.options.Templates || len(lint.OverwritesTemplate(written.Rules.Rules()[0])) == 0 {
		w.keep(g, written)
		return nil
	}

	ofWorkload, ofPod, err := w.split(g)
	if err != nil {
		return err
	}
	podsName := whole.name
	if ofWorkload != nil {
		whole.edits, podsName = ofWorkload, whole.name+"-pods"
		if written, err = w.write(g, whole); err != nil {
			return err
		}
		w.keep(g, written)
	}
	if written, err = w.writeForPods(g, podsName, ofPod); err != nil {
		return err
	}
	w.keep(g, written)
	w.hasMoved = true
	return nil
}

func (w *writer) nameOf(g group) string {
	own := strings.ToLower(g.kind.Kind)
	if g.isByName() || w.options.Name == "" {
		own += "-" + g.name()
	}
	switch {
	case w.options.Name == "":
		return own
	case len(w.groups) == 1:
		return w.options.Name
	default:
		return w.options.Name + "-" + own
	}
}

// split returns the edits that a workload must get itself, and those that its Pods can get, with paths from the top
// of a Pod. The template's labels stay with the workload, since a controller's Pod keeps those that it is sent with.
func (w *writer) split(g group) (ofWorkload, ofPod []edit, err error) {
	podKind := w.options.Catalog.Kind(kubeschema.PodKind)
	before, after := g.before.Get(g.kind.PodPath...), g.after.Get(g.kind.PodPath...)
	if !g.kind.MakesPods(before) {
		return nil, nil, g.refuse(g.kind.TemplatePath(), "this overwrites in a pod template, which an outage of the webhook would undo; "+keepOnWorkload)
	}
	for _, field := range kubeschema.ControllerFields(g.kind.GroupKind) {
		if !jsontree.Equal(before.Get("spec", field), after.Get("spec", field)) {
			return nil, nil, g.refuse(g.kind.TemplatePath().Join(fieldpath.Of("spec", field)...),
				"these edits overwrite in a pod template, and cannot be made on Pods instead, because the controller goes by this field of the template; "+keepOnWorkload)
		}
	}
	// remainder is the template with only the edits that stay in it, and pod is what a Pod has with all of them.
	remainder, pod := after, kubeschema.BarePod(before)
	for _, keys := range podParts(g.kind, before, after) {
		remainder, pod = remainder.Put(keys, before.Get(keys...)), pod.Put(keys, after.Get(keys...))
	}
	if annotations := []string{"metadata", "annotations"}; kubeschema.IsEmptyMap(remainder.Get(annotations...)) && before.Get(annotations...) == nil {
		remainder = remainder.Put(annotations, nil)
	}
	// Any obstacle has been met already, among the edits of the whole object.
	ofWorkload, _ = compare(g.kind, g.version, g.before, g.after.Put(g.kind.PodPath, remainder))
	ofPod, _ = compare(podKind, podKind.Versions[0], kubeschema.BarePod(before), pod)
	return ofWorkload, ofPod, nil
}

// podParts returns the keys of a template's annotations, and of the fields of its spec that a Pod has too.
func podParts(kind *kubeschema.Kind, before, after *jsontree.Node) [][]string {
	var parts [][]string
	for _, key := range keysOf(before.Get("metadata", "annotations"), after.Get("metadata", "annotations")) {
		// Knative reads its own from the template, before there is any Pod.
		if !kind.IsKnative() || !strings.Contains(key, "knative.dev/") {
			parts = append(parts, []string{"metadata", "annotations", key})
		}
	}
	for _, key := range keysOf(before.Get("spec"), after.Get("spec")) {
		if kubeschema.IsPodSpecField(key) {
			parts = append(parts, []string{"spec", key})
		}
	}
	return parts
}

// writeForPods chooses Pods by the kind of their owner, as import does. Where they do not show that, or it
// is not enough, it chooses them by the labels of their template.
func (w *writer) writeForPods(g group, name string, edits []edit) (*draft.Written, error) {
	p := proposal{name: name, comment: narrowIt + " " + movedNote, kind: w.options.Catalog.Kind(kubeschema.PodKind), edits: edits}
	if g.kind.Builtin && !g.isByName() {
		byOwner := proposal{name: name, comment: p.comment, kind: g.kind, edits: inTemplate(edits, g.kind), mayMove: true}
		if written, err := w.write(g, byOwner); err == nil && written.Rules.Names(kubeschema.PodKind) {
			return written, nil
		}
	}
	p.match.Namespaces = g.match.Namespaces
	p.match.Operations = []v1alpha1.Operation{v1alpha1.OperationCreate}
	if labels := g.after.Get(g.kind.PodPath...).Get("metadata", "labels").Strings(); len(labels) > 0 {
		p.match.ObjectSelector = &metav1.LabelSelector{MatchLabels: labels}
	}
	written, err := w.write(g, p)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		refusal.Reason += ", or " + keepOnWorkload
	}
	return written, err
}

// inTemplate returns a Pod's edits with paths from the top of a workload.
func inTemplate(edits []edit, kind *kubeschema.Kind) []edit {
	moved := slices.Clone(edits)
	for i, e := range moved {
		if len(e.each) > 0 {
			moved[i].each = kind.TemplatePath().Join(e.each...)
		} else {
			moved[i].keys = slices.Concat(kind.PodPath, e.keys)
		}
	}
	return moved
}

func (w *writer) write(g group, p proposal) (*draft.Written, error) {
	policy := draft.Policy{Name: p.name, Origin: p.comment, Rules: []draft.Rule{{
		Source: draft.Top(g.afterSource), Kinds: []kubeschema.GroupKind{p.kind.GroupKind}, Match: p.match, Steps: stepsOf(p.edits, p.kind),
	}}}
	written, err := draft.Write(policy, draft.Options{Catalog: w.options.Catalog, Templates: !p.mayMove, Taken: utilsets.KeySet(w.sources)})
	if refusal, ok := errors.AsType[*draft.Refusal](err); ok {
		return nil, g.unwritable(refusal.Reason)
	}
	return written, err
}

func (w *writer) keep(g group, written *draft.Written) {
	w.text = append(w.text, written.YAML...)
	for _, r := range written.Rules.Rules() {
		w.rules = append(w.rules, r)
		w.sources[r.Name] = g.pair
	}
}

// unwritable takes what the checks of rules have said, which may quote any value.
func (p *pair) unwritable(reason string) *Refusal {
	if p.kind.GroupKind == kubeschema.SecretKind {
		reason = ""
	}
	return p.refuse(nil, cmp.Or(reason, "its rule would not load, or lint would warn of it")+"; take that edit out, and add it to the rule by hand")
}
