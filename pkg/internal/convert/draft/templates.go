package draft

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/lint"
)

// keepOutOfTemplates makes rules for Pods of those that would overwrite a value in a pod template,
// where an outage of the webhook would undo the edit and so restart the pods. The policy's other edits of
// the same templates go with them, since they may count on running afterwards.
func (w *writer) keepOutOfTemplates(mutations []*mutation) {
	var overwriting []*mutation
	for _, m := range mutations {
		if len(m.templates) > 0 && !m.editsPodAlone() {
			m.notes = append(m.notes, w.toolName()+" also runs this rule on pod templates, which lack a part of the Pod that it uses.")
			m.templates = nil
		}
		if !w.options.Templates && w.overwritesTemplate(m) {
			overwriting = append(overwriting, m)
		}
	}
	var moving []*mutation
	for _, m := range mutations {
		editsSameTemplates := slices.ContainsFunc(m.steps, step.isInPod) && slices.ContainsFunc(overwriting, m.sharesKind)
		if editsSameTemplates || slices.Contains(overwriting, m) {
			moving = append(moving, m)
		}
	}
	for _, m := range moving {
		w.moveToPods(m)
	}
}

func (w *writer) overwritesTemplate(m *mutation) bool {
	compiled := w.compile(m, w.text(m, "trial", 0, false))
	return compiled != nil && len(lint.OverwritesTemplate(compiled)) > 0
}

func (s step) isInPod() bool { return s.target != "" }

// editsPodAlone reports whether the mutation reads and writes only what a Pod and its template have in common.
func (m *mutation) editsPodAlone() bool {
	namespace := celsyntax.Path{Variable: celenv.Object, Keys: []string{"metadata", "namespace"}}
	readsMore := slices.ContainsFunc(m.paths(), func(read celsyntax.Path) bool {
		return read.Variable == celenv.OldObject || read.Variable == celenv.Object && !namespace.Contains(read)
	})
	return !readsMore && !slices.ContainsFunc(m.steps, func(s step) bool { return !s.isInPod() })
}

// readsRequest reports whether the mutation reads more of the request than a workload's has in common with its Pods'.
func (m *mutation) readsRequest() bool {
	namespace := celsyntax.Path{Variable: celenv.Request, Keys: []string{"namespace"}}
	return slices.ContainsFunc(m.paths(), func(read celsyntax.Path) bool {
		return read.Variable == celenv.Request && !namespace.Contains(read)
	})
}

func (w *writer) moveToPods(m *mutation) {
	if slices.Equal(m.allKinds(), []kubeschema.GroupKind{kubeschema.PodKind}) {
		return
	}
	// The places of a mutation start at the top of its first kind.
	podPath := kindOf(m.kinds[0], w.options.Catalog).PodPath
	if obstacle := m.obstacleToPods(podPath); obstacle != "" {
		m.source.Refuse("it overwrites in a pod template, which an outage of the webhook would undo, and cannot run on Pods instead, because "+obstacle,
			"pass --templates to keep it on the workload and accept lint's warning, or have it only fill in what is absent")
		return
	}
	m.notes = append(m.notes, m.notesOnPods(podPath)...)
	if !slices.Contains(m.kinds, kubeschema.PodKind) {
		m.when = slices.Insert(m.when, 0, w.ownedBy(m.kinds))
		m.match.Operations = []v1alpha1.Operation{v1alpha1.OperationCreate}
	}
	m.kinds, m.templates = []kubeschema.GroupKind{kubeschema.PodKind}, nil
}

// notesOnPods says how the mutation differs once it is for Pods alone.
func (m *mutation) notesOnPods(podPath []string) []string {
	notes := []string{"This edits each new Pod and not its template, where an outage would undo the edit. --templates edits the template."}
	if slices.ContainsFunc(m.steps, step.overwritesLabel) {
		notes = append(notes, "A controller's Pod keeps a label that its template already has.")
	}
	for _, kind := range m.allKinds() {
		if field := m.controllerFieldOf(kind, podPath); field != "" {
			notes = append(notes, "The controller of a "+kind.Kind+" still goes by the "+field+" of the template, so an edit of that can break its Pods.")
		}
	}
	dependsOn := m.dependsOn(podPath)
	for _, keys := range kubeschema.FilledInPods() {
		if len(dependsOn.below(keys)) > 0 {
			notes = addNew(notes, "The API server may have filled in a Pod's "+keys[len(keys)-1]+", which the rule then takes for the user's own.")
		}
	}
	return notes
}

// controllerFieldOf returns a field that the mutation writes, and that a workload's controller needs in the template, or "".
func (m *mutation) controllerFieldOf(workload kubeschema.GroupKind, podPath []string) string {
	for _, field := range kubeschema.ControllerFields(workload) {
		if changes(m.steps, Places{slices.Concat(podPath, []string{"spec", field})}) {
			return field
		}
	}
	return ""
}

// dependsOn returns the places in the pod where it matters to the mutation what is there already.
func (m *mutation) dependsOn(podPath []string) Places {
	places := m.whenReads.below(podPath)
	for _, s := range m.steps {
		places = append(places, s.reads.below(podPath)...)
		if s.action != rule.ActionSet {
			places = append(places, s.writes.below(podPath)...)
		}
	}
	for _, variable := range m.variables {
		places = append(places, ReadsOf(nil, fromObject(variable.Expression)...)...)
	}
	return places
}

// obstacleToPods says why the Pods of the mutation's workloads could get another result from a rule for Pod, or returns "".
func (m *mutation) obstacleToPods(podPath []string) string {
	hasPods := slices.Contains(m.kinds, kubeschema.PodKind)
	switch {
	case !m.editsPodAlone():
		return "it reads or writes the workload outside its template, or is for a custom kind"
	case m.readsRequest():
		return "it reads the request, and a Pod's comes from a controller"
	case len(m.match.Names) > 0 || m.match.ObjectSelector != nil:
		return "it chooses workloads by their own name or labels, which their Pods lack"
	case m.existing != "":
		return "it is for workloads that exist"
	case len(m.match.Operations) > 0 && (!hasPods || m.match.Operations[0] != v1alpha1.OperationCreate):
		return "it is for only some of a workload's writes"
	case hasPods:
		return ""
	}
	for _, kind := range m.kinds {
		isKnownByPod := slices.Contains(m.kinds, kubeschema.PodOwner(kind)) || kubeschema.PodLabel(kind) != ""
		if !isKnownByPod || !slices.Contains(kubeschema.Workloads(), kind) {
			return "a Pod does not show that it comes from a " + kind.Kind
		}
		if field := m.controllerFieldOf(kind, podPath); field != "" {
			return "the controller of a " + kind.Kind + " goes by the " + field + " of the template"
		}
	}
	return ""
}

// ownedBy returns the test that a Pod belongs to a workload of one of some kinds.
func (w *writer) ownedBy(workloads []kubeschema.GroupKind) celsyntax.Expr {
	var tests []celsyntax.Expr
	kindsByVersion := map[string][]string{}
	for _, workload := range workloads {
		owner := w.options.Catalog.Kind(kubeschema.PodOwner(workload))
		if !slices.Contains(workloads, owner.GroupKind) {
			label := celsyntax.OptionalSelect(celsyntax.Fill("object.metadata"), "labels", kubeschema.PodLabel(workload))
			tests = append(tests, celsyntax.HasValue(label))
			continue
		}
		apiVersion := schema.GroupVersion{Group: owner.Group, Version: owner.Versions[0].Name}.String()
		kindsByVersion[apiVersion] = addNew(kindsByVersion[apiVersion], owner.Kind)
	}
	var owners []celsyntax.Expr
	for _, apiVersion := range slices.Sorted(maps.Keys(kindsByVersion)) {
		owners = append(owners, celsyntax.And(
			celsyntax.Fill("o.apiVersion == _1", celsyntax.String(apiVersion)),
			celsyntax.OneOf(celsyntax.Fill("o.kind"), kindsByVersion[apiVersion]),
		))
	}
	return celsyntax.Or(append(tests, celsyntax.Exists(celsyntax.Fill("object.metadata.?ownerReferences.orValue([])"), "o", celsyntax.Or(owners...)))...)
}

func (s step) overwritesLabel() bool {
	isLabel := func(keys []string) bool {
		i := slices.Index(keys, "labels")
		return i > 0 && keys[i-1] == "metadata"
	}
	return s.action != rule.ActionDefault && slices.ContainsFunc(s.writes, isLabel)
}
