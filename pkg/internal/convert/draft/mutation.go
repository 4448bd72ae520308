package draft

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// mutation is a Rule in the rule language's own terms, while it is being tidied.
type mutation struct {
	source Field
	// names are those of the rules that it was made from.
	names            []string
	notes            []string
	kinds, templates []kubeschema.GroupKind
	match            v1alpha1.Match
	when             []celsyntax.Expr
	// whenReads is what when depends on.
	whenReads Places
	variables []Variable
	existing  v1alpha1.Existing
	steps     []step
}

// step is a Step with a target. Its paths start there, but reads and writes start at the top of the object.
type step struct {
	target        v1alpha1.Target
	containers    v1alpha1.ContainerFilter
	each          fieldpath.Path
	when          []celsyntax.Expr
	action        rule.Action
	value         celsyntax.Expr
	remove        []fieldpath.Path
	position      v1alpha1.Position
	reads, writes Places
}

// kindOf describes a kind, or the stand-in of a wildcard.
func kindOf(gk kubeschema.GroupKind, catalog *kubeschema.Catalog) *kubeschema.Kind {
	if gk.Kind == kubeschema.AnyName {
		return kubeschema.Wildcard{Group: gk.Group}.StandIn()
	}
	return catalog.Kind(gk)
}

func newMutation(r Rule, catalog *kubeschema.Catalog) *mutation {
	var kinds []*kubeschema.Kind
	for _, gk := range r.Kinds {
		kinds = append(kinds, kindOf(gk, catalog))
	}
	objectType := kinds[0].Versions[0].Type
	r = simplified(r, objectType)
	pod := podPlaceOf(kinds)
	if slices.Contains(r.Match.Subresources, v1alpha1.SubresourceBinding) {
		pod = podPlace{} // The object is a Binding.
	}
	m := &mutation{
		source: r.Source, notes: addNew(nil, r.Notes...), kinds: r.Kinds, templates: r.Templates, match: r.Match,
		when: pod.allFromPod(r.When), whenReads: ReadsOf(nil, r.When...), existing: r.Existing,
	}
	if r.Name != "" {
		m.names = []string{r.Name}
	}
	for _, from := range r.Steps {
		s, ok := pod.targeted(from)
		if !ok {
			r.Source.Refuse("a step on the items of a container can choose the container only by its name or image",
				"write the rule by hand, with target: Containers and an expression for the whole list")
		}
		m.steps = append(m.steps, s)
		m.notes = addNew(m.notes, notesOn(from, objectType)...)
	}
	for _, variable := range r.Variables {
		variable.Expression = pod.fromPod(variable.Expression)
		m.variables = append(m.variables, variable)
	}
	m.dropUnusedVariables()
	return m
}

// addNew appends the values that a list lacks.
func addNew[T comparable](list []T, values ...T) []T {
	list = slices.Clip(list)
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// expressions returns all that the mutation has.
func (m *mutation) expressions() []celsyntax.Expr {
	all := slices.Clone(m.when)
	for _, variable := range m.variables {
		all = append(all, variable.Expression)
	}
	for _, s := range m.steps {
		all = append(all, s.when...)
		if s.value != nil {
			all = append(all, s.value)
		}
	}
	return all
}

func (m *mutation) paths() []celsyntax.Path {
	return celsyntax.Paths(celsyntax.List(m.expressions()...))
}

// dropUnusedVariables goes from the last to the first, since a variable can be used only by a later one.
func (m *mutation) dropUnusedVariables() {
	for i, declared := range slices.Backward(slices.Clone(m.variables)) {
		variable := celsyntax.Path{Variable: celenv.RuleVariables, Keys: []string{declared.Name}}
		uses := func(read celsyntax.Path) bool { return variable.Contains(read) || read.Contains(variable) }
		if !slices.ContainsFunc(m.paths(), uses) {
			m.variables = slices.Delete(m.variables, i, i+1)
		}
	}
}

// spec returns the mutation as it is printed, but without its kinds.
func (m *mutation) spec() v1alpha1.MutationSpec {
	spec := v1alpha1.MutationSpec{Match: m.match, Existing: m.existing}
	spec.Match.When = conditionText(m.when)
	for _, variable := range m.variables {
		spec.Variables = append(spec.Variables, variable.printed())
	}
	for _, s := range m.steps {
		spec.Steps = append(spec.Steps, s.printed())
	}
	return spec
}

func conditionText(tests []celsyntax.Expr) string {
	if len(tests) == 0 {
		return ""
	}
	return celsyntax.Format(celsyntax.And(tests...))
}

func rawFragment(e celsyntax.Expr) *apiextensionsv1.JSON {
	return &apiextensionsv1.JSON{Raw: fragmentOf(e).JSON()}
}

func (v Variable) printed() v1alpha1.Variable {
	if v.Lookup == nil {
		return v1alpha1.Variable{Name: v.Name, Expression: celsyntax.Format(v.Expression)}
	}
	lookup := *v.Lookup
	lookup.Name = rawFragment(v.Expression)
	return v1alpha1.Variable{Name: v.Name, Lookup: &lookup}
}

func (s step) printed() v1alpha1.Step {
	printed := v1alpha1.Step{Target: s.target, When: conditionText(s.when)}
	if s.position == v1alpha1.PositionFirst {
		printed.Position = s.position
	}
	filter := s.containers
	if slices.Equal(filter.Types, containerTypes(kubeschema.AppContainers)) {
		filter.Types = nil
	}
	if len(filter.Names)+len(filter.ExcludeNames)+len(filter.Images)+len(filter.Types) > 0 {
		printed.Containers = &filter
	}
	if each := s.each; len(each) > 0 {
		// A path to a list stands for all its items.
		if last := len(each) - 1; len(each[last].Tests) == 0 && last > 0 && !each[last-1].Items() {
			each = each[:last]
		}
		printed.Each = each.String()
	}
	switch s.action {
	case rule.ActionDefault:
		printed.Default = rawFragment(s.value)
	case rule.ActionSet:
		printed.Set = rawFragment(s.value)
	case rule.ActionRemove:
		for _, path := range s.remove {
			printed.Remove = append(printed.Remove, path.String())
		}
	}
	return printed
}
