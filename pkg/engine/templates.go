package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// A rule whose podTemplatePath goes through a list has any number of pods in one object. It
// is judged on each of them, and in each its expressions see that one as pod.

// matchedTemplates has the templates that a rule matches, as its turn found
// them. With each are the rule's variables, or nil if it has none.
type matchedTemplates map[*jsontree.Node]*celenv.Values

func podsOf(plan *rule.Plan, object *jsontree.Node) kubeschema.Pods {
	return plan.Kind.Pods(plan.Version.Type, object)
}

// matchTemplates is mismatchWhen for such a rule. It notes which templates match, and returns a reason if none does.
func (t *turn) matchTemplates(object *jsontree.Node) (reason string, err error) {
	plan := t.rule.plan
	whenReadsPod := readsPod(plan.When)
	if !whenReadsPod {
		if reason, err = t.mismatchWhen(t.evaluator(object)); reason != "" {
			return reason, err
		}
	}

	t.found, t.templates = object, matchedTemplates{}
	pods := podsOf(plan, object)
	own := pods.In(t.call.object)
	for i, template := range pods.Nodes() {
		if t.call.mismatchPod(t.rule, template, own[i]) != "" {
			continue
		}
		declared := t.variablesIn(template)
		if whenReadsPod {
			reason, err = t.mismatchWhen(t.evaluatorIn(object, template, declared))
			// While registries have yet to answer, the other templates go on to raise their queries.
			if err != nil && t.unanswered == nil {
				return reason, merge.At(err, pods.Places()[i].Path...)
			}
			if reason != "" {
				continue
			}
		}
		t.templates[template] = declared
	}
	if whenReadsPod && len(t.templates) == 0 {
		return "match.when is true of no pod template", nil
	}
	return "", nil
}

func readsPod(e *celenv.Expression) bool { return e != nil && e.Uses(celenv.Pod) }

// variablesIn returns the rule's variables for one template. All templates share them, unless one of them reads pod.
func (t *turn) variablesIn(template *jsontree.Node) *celenv.Values {
	declarations := t.rule.plan.Variables
	if !slices.ContainsFunc(declarations, func(d *celenv.Declaration) bool { return readsPod(d.Expression) }) {
		return t.declared
	}
	declared := &celenv.Values{Declarations: declarations, LookUp: t.lookUp}
	declared.Evaluator = t.evaluatorIn(t.found, template, declared)
	return declared
}

// editPods returns the object with the step done in each pod that the rule matches.
func (s *stepRun) editPods(object *jsontree.Node) (*jsontree.Node, error) {
	pods := podsOf(s.rule.plan, object)
	found := pods.In(s.found)
	// An evaluator runs a loop over the whole object only once, so templates share one if they can.
	needsOwnEvaluator := s.templates != nil && s.ReadsPod()

	var err error
	edited := pods.Edit(object, func(i int, pod *jsontree.Node) *jsontree.Node {
		// A template that an earlier step of this turn has added is judged in the next pass.
		declared, matches := s.templates[found[i]]
		if err != nil || s.templates != nil && !matches {
			return pod
		}
		if needsOwnEvaluator {
			s.evaluator = s.evaluatorIn(object, pod, declared)
		}
		pod, err = s.editPod(pod)
		if err != nil {
			err = merge.At(err, pods.Places()[i].Path...)
		}
		return pod
	})
	return edited, err
}

func (s *stepRun) editPod(pod *jsontree.Node) (*jsontree.Node, error) {
	plan := s.rule.plan
	path := plan.Kind.TemplatePath()
	return s.editTargets(pod, plan.Version.Type.At(path), len(path))
}
