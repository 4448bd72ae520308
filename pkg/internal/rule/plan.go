package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// planner checks a rule against the types of one version of one kind.
type planner struct {
	checker
	kind  *kubeschema.Kind
	scope celenv.Scope

	hasPodTemplatePath bool
}

func (c *checker) planVersion(r *Rule, kind *kubeschema.Kind, version kubeschema.Version, steps []stepSource) *Plan {
	p := &planner{
		checker: checker{Definition: c.Definition},
		kind:    kind,
		scope:   celenv.Scope{Object: version.Type, Pod: kind.PodType(version)},
	}
	p.hasPodTemplatePath = r.Spec.PodTemplatePath != ""
	plan := &Plan{Kind: kind, Version: version}
	plan.Variables = p.declareVariables(c.declared)
	plan.When = p.condition(place(atMatch, "when"), r.Spec.Match.When)
	for _, source := range steps {
		plan.Steps = append(plan.Steps, p.step(source))
	}
	if p.problems == nil {
		p.checkLiterals(plan, steps)
		p.checkSubresourceSteps(plan, steps)
	}
	if p.problems != nil {
		plan = &Plan{Kind: kind, Version: version, Err: p.problems}
	}
	plan.MatchReads = matchReads(kind, r.Match, plan.When)
	return plan
}

func (p *planner) step(source stepSource) *Step {
	step := source.Step
	var err error
	if step.Paths, err = p.targetPaths(&step); err != nil {
		p.report(place(source.at, "target"), err)
		return nil
	}
	if step.Self, err = resolve(step.Paths[0].Type, step.Each); err != nil {
		p.report(place(source.at, "each"), err)
		return nil
	}
	p.scope.Self = step.Self
	step.When = p.condition(place(source.at, "when"), source.when)
	for i, path := range step.Remove {
		_, err := resolve(step.Self, path)
		p.report(itemsOf(source.at, "remove")(i), err)
	}
	if step.Action != ActionRemove {
		builder := merge.Builder{Report: p.report, Compile: p.value, Spelling: p.spelling}
		step.Fragment = builder.Build(source.fragment, step.Self, source.fragmentAt)
	}
	if len(step.SelfPath(step.Paths[0])) == 0 {
		p.checkReadOnly(source)
	}
	step.Writes = stepWrites(&step, source.fragmentAt)
	if step.Target == v1alpha1.TargetObject && p.kind.HasPodsInLists() && step.Writes != nil && step.ReadsPod() {
		p.reportf(source.at, "this step reads pod, by itself or through a variable, and podTemplatePath stands for several; give it the target Pod or Containers")
	}
	step.Reads = stepReads(p.kind, &step)
	step.Respells = step.MayTouchKey(kubeschema.IsSpelling)
	return &step
}

func (p *planner) targetPaths(step *Step) ([]TargetPath, error) {
	if step.Target == v1alpha1.TargetObject {
		return []TargetPath{{Type: p.scope.Object}}, nil
	}
	if !p.kind.HasPod && p.kind.Builtin {
		return nil, fmt.Errorf("%s has no pod", p.kind)
	}
	if !p.kind.HasPod {
		return nil, p.noTemplateError()
	}
	pod := p.kind.TemplatePath()
	if step.Target == v1alpha1.TargetPod {
		return []TargetPath{{Path: pod, Type: p.scope.Pod}}, nil
	}
	lists := step.Containers.lists(p.kind)
	container := p.containerType(lists)
	var paths []TargetPath
	for _, list := range lists {
		everyItem := fieldpath.Segment{}
		path := pod.Join(fieldpath.Of("spec", list)...).Join(everyItem)
		paths = append(paths, TargetPath{Path: path, Type: container, List: list})
	}
	return paths, nil
}

// noTemplateError is for a custom kind whose CRD has no room for a pod where the rule looks for one.
func (p *planner) noTemplateError() error {
	path := p.kind.TemplatePath()
	err := fmt.Errorf("the CRD of %s has no containers below %s; set podTemplatePath", p.kind, path)
	if _, cause := resolve(p.scope.Object, path); cause != nil && p.hasPodTemplatePath {
		return fmt.Errorf("%w (%w)", err, cause)
	}
	return err
}

// containerType is that of the containers in some lists. Only the app containers are sure
// to be in a CRD, and the others have the same fields. An ephemeral container has one more.
func (p *planner) containerType(lists []string) *kubeschema.Type {
	if p.kind.Builtin && slices.Equal(lists, []string{kubeschema.EphemeralContainers}) {
		return p.scope.Pod.Child("spec", kubeschema.EphemeralContainers).Item()
	}
	return p.scope.Pod.Child("spec", kubeschema.AppContainers).Item()
}

func (p *planner) checkReadOnly(source stepSource) {
	for _, keys := range kubeschema.ReadOnly {
		removed := slices.ContainsFunc(source.Remove, func(path fieldpath.Path) bool {
			plain, ok := path.Keys()
			return ok && len(plain) > 0 && len(plain) <= len(keys) && slices.Equal(plain, keys[:len(plain)])
		})
		if removed || source.Action == ActionSet && source.fragment.Get(keys...) != nil {
			p.reportf(source.fragmentAt, "the API server refuses a change to %s", strings.Join(keys, "."))
		}
	}
}

func (p *planner) condition(at jsontree.Pointer, source string) *celenv.Expression {
	if source == "" {
		return nil
	}
	e, err := celenv.CompileCondition(source, p.scope)
	p.report(at, err)
	return e
}

func (p *planner) value(source string, want *kubeschema.Type) (*celenv.Expression, error) {
	return celenv.Compile(source, p.scope, want)
}

// resolve returns the type of the values that a path leads to.
func resolve(t *kubeschema.Type, path fieldpath.Path) (*kubeschema.Type, error) {
	for i, segment := range path {
		var err error
		switch {
		case !segment.Items() && t.Shape == kubeschema.List:
			err = errors.New("this is a list; choose items first, as in [name=app] or [*]")
		case !segment.Items():
			t, err = t.Lookup(segment.Key)
		case t.Shape != kubeschema.List && t.Shape != kubeschema.Any && !t.Guess:
			err = fmt.Errorf("this is %s, not a list", t.Shape)
		default:
			t = t.Item()
			err = checkTests(t, segment.Tests)
		}
		if err != nil {
			return nil, merge.At(err, path[:i]...)
		}
	}
	return t, nil
}

func checkTests(item *kubeschema.Type, tests []fieldpath.Test) error {
	for _, test := range tests {
		t, err := resolve(item, fieldpath.Of(test.Field...))
		if err != nil {
			return err
		}
		written, _ := jsontree.Parse([]byte(test.Value)) // What is not JSON reads as null.
		needsLiteral := t.Shape == kubeschema.Bool || t.Shape == kubeschema.Int
		if t.Shape.IsCollection() || needsLiteral && !t.Admits(written.Kind()) {
			return fmt.Errorf("%s compares %s with text", fieldpath.Segment{Tests: []fieldpath.Test{test}}, t.Shape)
		}
	}
	return nil
}
