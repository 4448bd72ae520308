package rerun

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// world has the places of all that one subject's rules can see.
type world struct {
	*subject
	object, oldObject, request, namespace *place
	// imageValues are the labels or the annotations of any image.
	imageValues *place
	// lookups has one place for all the objects of a kind.
	lookups map[kubeschema.GroupKind]*place
}

func newWorld(s *subject) *world {
	w := &world{
		subject:     s,
		object:      &place{t: s.version.Type},
		oldObject:   &place{t: s.version.Type},
		request:     &place{t: kubeschema.Untyped},
		namespace:   &place{t: kubeschema.NewCatalog().Kind(kubeschema.NamespaceKind).LookupType(), isOutside: true},
		imageValues: &place{t: &kubeschema.Type{Shape: kubeschema.Map, Elem: &kubeschema.Type{Shape: kubeschema.String}}, isOutside: true},
		lookups:     map[kubeschema.GroupKind]*place{},
	}
	w.linkRepeatedValues()
	if s.kind.Builtin && s.kind.HasPod {
		w.object.follow(s.kind.TemplatePath()).below("spec", kubeschema.AppContainers).items().field("name")
	}
	// The writes come first, because what an expression suggests for a place depends on whether it is written.
	for _, step := range s.steps() {
		w.noteWrites(step)
	}
	for i, r := range s.rules {
		w.noteRule(r, s.plans[i])
	}
	return w
}

// linkRepeatedValues gives one place to each value that a request has twice.
func (w *world) linkRepeatedValues() {
	name, namespace := w.object.below("metadata", "name"), w.object.below("metadata", "namespace")
	if w.kind.GroupKind == kubeschema.NamespaceKind {
		namespace = name
		w.namespace = w.object
	}
	name.want(hint{aim: pass, isNeeded: true})
	namespace.want(hint{aim: pass, isNeeded: true})
	w.request.byKey = map[string]*place{"name": name, "namespace": namespace}
	w.request.field("kind").byKey = map[string]*place{"kind": w.object.field("kind")}
	if w.namespace != w.object {
		w.namespace.field("metadata").byKey = map[string]*place{"name": namespace}
	}
}

// hasOutside reports whether two trials with the same request can differ.
func (w *world) hasOutside() bool {
	return slices.ContainsFunc(w.rules, func(r *rule.Rule) bool { return r.NeedsNamespace() || r.AsksRegistries() || len(r.Lookups) > 0 })
}

func (w *world) lookup(kind *kubeschema.Kind) *place {
	if w.lookups[kind.GroupKind] == nil {
		w.lookups[kind.GroupKind] = &place{t: kind.LookupType(), isOutside: true}
	}
	return w.lookups[kind.GroupKind]
}

func (w *world) noteWrites(step *rule.Step) {
	for _, target := range step.Paths {
		self := w.object.follow(step.SelfPath(target))
		for _, path := range step.Remove {
			removed := self.follow(path)
			removed.isWritten = true
			removed.want(hint{aim: pass})
		}
		if step.Fragment != nil {
			noteFragment(self, step.Fragment)
		}
	}
}

// noteFragment lets some objects have what a step writes, or have another value there.
func noteFragment(p *place, f *merge.Fragment) {
	p.isWritten = true
	if f.Scalar != nil {
		p.hints = append(p.hints, hint{aim: either, sample: func(*dice) *jsontree.Node { return f.Scalar }})
	}
	for _, field := range f.Fields {
		noteFragment(p.field(field.Key), field.Value)
	}
	for _, item := range f.Items {
		noteFragment(p.items(), item)
	}
}

func (w *world) noteRule(r *rule.Rule, plan *rule.Plan) {
	reader := &reader{world: w, rule: r, plan: plan, variables: map[aimedVariable]facts{}}
	w.noteMatch(r.Match, plan.Kind)
	reader.condition(plan.When, nil)
	for _, step := range plan.Steps {
		var selves []*place
		for _, target := range step.Paths {
			selves = append(selves, w.object.follow(step.SelfPath(target)))
			if step.Containers != nil {
				noteFilter(w.object.follow(target.Path), target.List, step.Containers)
			}
		}
		reader.condition(step.When, selves)
		for e := range step.Expressions() {
			if e != step.When {
				reader.value(e, selves)
			}
		}
	}
}

func (w *world) noteMatch(match rule.Match, kind *kubeschema.Kind) {
	var operations []string
	for _, operation := range match.Operations {
		operations = append(operations, string(operation))
	}
	if len(operations) == 1 {
		w.request.field("operation").wantText(pass, operations...)
	}
	w.request.field("name").wantGlobs(pass, match.Names)
	w.request.field("namespace").wantGlobs(pass, match.Namespaces)
	w.request.field("namespace").wantGlobs(fail, match.ExcludeNamespaces)
	noteSelector(w.object, match.ObjectSelector)
	noteSelector(w.namespace, match.NamespaceSelector)
	if match.OS != "" {
		w.object.follow(kind.TemplatePath()).below("spec", "nodeSelector", corev1.LabelOSStable).wantText(pass, string(match.OS))
	}
}

func noteSelector(object *place, selector labels.Selector) {
	if selector == nil {
		return
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		label := object.below("metadata", "labels", requirement.Key())
		switch requirement.Operator() {
		case selection.Exists:
			label.want(hint{aim: pass})
		case selection.DoesNotExist:
			label.want(hint{aim: fail})
		case selection.NotIn, selection.NotEquals:
			label.wantText(fail, requirement.Values().List()...)
		default:
			label.wantText(pass, requirement.Values().List()...)
		}
	}
}

func noteFilter(container *place, list string, filter *rule.ContainerFilter) {
	container.field("name").wantGlobs(pass, filter.Names)
	container.field("name").wantGlobs(fail, filter.ExcludeNames)
	container.field("image").wantGlobs(pass, filter.Images)
	if list == kubeschema.InitContainers && slices.Contains(filter.Types, v1alpha1.ContainerSidecar) {
		container.field("restartPolicy").wantText(either, string(corev1.ContainerRestartPolicyAlways))
	}
}
