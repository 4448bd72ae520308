package export

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

var (
	atMatch = jsontree.Pointer{"spec", "match"}
	atSteps = jsontree.Pointer{"spec", "steps"}
	atOrder = jsontree.Pointer{"spec", "order"}
)

// compiled is a rule as a policy runs it, for one version of one kind.
type compiled struct {
	rule  *rule.Rule
	plan  *rule.Plan
	match match
	// steps leaves out those that edit a pod template.
	steps     []*step
	variables []variable
	// params is set if those steps, or the match, read the ConfigMap that the rule looks up.
	params   paramRef
	problems rule.Problems
}

type variable struct {
	name  string
	value expr
}

func (r *compiled) refuse(at jsontree.Pointer, format string, args ...any) {
	// Only the first problem is kept, since the others mostly follow from it.
	if len(r.problems) == 0 {
		r.problems = append(r.problems, r.rule.Definition.Problem(at, fmt.Sprintf(format, args...)))
	}
}

// compiler makes a compiled rule.
type compiler struct {
	*compiled
	options Options
	// kinds are the kind as each rule sees it. Rules may disagree on where a custom kind has its pod template.
	kinds     []*kubeschema.Kind
	nulls     kubeschema.NullableFields
	supported map[reflect.Type]fields
	// ruleVariables has the name in the policy of each of the rule's own variables that is read.
	ruleVariables map[*celenv.Declaration]expr
	// total remembers isTotal, which a chain of variables would ask again and again.
	total map[*celenv.Expression]bool

	// The rest is about the step that is being compiled.
	step *step
	// gate is the test that the step runs at all, and self is what it calls its target.
	gate, self expr
}

const (
	twoGroups   = "Events are served in two groups, and a policy cannot take them from both as a webhook does"
	noWebhookOn = "the API server sends no webhook configuration to a webhook, so a policy would do what the rule does not"
)

// unlikeKinds are those whose writes a policy and a webhook do not see alike.
var unlikeKinds = map[kubeschema.GroupKind]string{
	{Kind: "Event"}: twoGroups,
	{Group: eventsv1.GroupName, Kind: "Event"}:                                twoGroups,
	{Group: registrationv1.GroupName, Kind: "MutatingWebhookConfiguration"}:   noWebhookOn,
	{Group: registrationv1.GroupName, Kind: "ValidatingWebhookConfiguration"}: noWebhookOn,
}

func compile(r *rule.Rule, plan *rule.Plan, kinds []*kubeschema.Kind, options Options) *compiled {
	c := &compiler{compiled: &compiled{rule: r, plan: plan}, options: options, kinds: kinds}
	c.ruleVariables, c.total = map[*celenv.Declaration]expr{}, map[*celenv.Expression]bool{}
	c.nulls, c.supported = plan.Version.Nullable(), supportedFields()
	delete(c.nulls, kubeschema.AppContainers) // They are null only in a pod that is not valid.
	switch {
	case r.Audits():
		c.refuse(jsontree.Pointer{"spec", "mode"}, "a policy cannot warn of a change without making it")
	case unlikeKinds[plan.Kind.GroupKind] != "":
		c.refuse(below(atMatch, "kinds"), "%s", unlikeKinds[plan.Kind.GroupKind])
	case plan.Err != nil && r.Denies():
		c.refuse(below(atMatch, "kinds"), "the rule does not fit %s %s, and a policy cannot refuse that version for it", plan.Kind, plan.Version.Name)
	}
	for i, written := range plan.Steps {
		c.addStep(written, below(atSteps, strconv.Itoa(i)))
	}
	if len(c.steps) > 0 && c.problems == nil {
		c.step = &step{translations: map[*celenv.Expression]expr{}}
		c.match = c.compileMatch()
		c.checkVariablesKeepTheirValues()
		c.checkSettles()
		c.checkFailsAsOne()
		c.checkParams()
	}
	return c.compiled
}

func (c *compiler) addStep(written *rule.Step, at jsontree.Pointer) {
	kind := c.plan.Kind
	isPod := kind.GroupKind == kubeschema.PodKind
	c.gate = yes
	c.step = &step{Step: written, at: at, requests: c.rule.Match.Operations, translations: map[*celenv.Expression]expr{}}
	editsPod := written.Target != v1alpha1.TargetObject || isPod && written.MayChange([]string{"spec"})
	if editsPod {
		c.checkRunsOnPods(written, at)
		c.step.requests = []v1alpha1.Operation{v1alpha1.OperationCreate}
	}
	isTemplate := func(kind *kubeschema.Kind) bool {
		return kind.HasPod && !isPod && (written.MayChange(kind.PodPath) || written.MayChange(kind.SelectorPath()))
	}
	switch {
	case editsPod && !isPod:
		return
	case written.Fragment != nil && written.Fragment.Expr != nil:
		c.refuse(at, "a policy cannot compute a whole target or item; write out its fields")
	case slices.ContainsFunc(c.kinds, isTemplate):
		c.refuse(at, "a policy never writes into a pod template or its selector; use target: Pod, and match Pods")
	case written.MayChange([]string{"status"}):
		c.refuse(at, "a policy does not write a status")
	case written.Fragment != nil:
		check := validity.FragmentCheck{Kind: kind, Overwrites: c.overwrites(), InPod: editsPod}
		if mistakes := check.Mistakes(written.Fragment); mistakes != nil {
			c.refuse(at, "this is not valid by itself, and a policy cannot tell that another step mends it: %s", mistakes[0].Reason)
		}
	}
	if c.problems != nil {
		return
	}
	c.compileStep()
	if len(c.step.operations) > 0 {
		c.steps = append(c.steps, c.step)
	}
}

// checkRunsOnPods refuses a pod edit that needs the template. A policy cannot take an edit out of a template
// again, and one that stays there can later get the user's own manifest refused. So it edits new Pods instead.
func (c *compiler) checkRunsOnPods(written *rule.Step, at jsontree.Pointer) {
	const why = "a policy makes pod edits only when a Pod is created"
	kind := c.plan.Kind
	if c.rule.Plans(kubeschema.PodKind) == nil {
		c.refuse(below(atMatch, "kinds"), "%s, and this matches no Pod", why)
	}
	if !slices.Contains(c.rule.Match.Operations, v1alpha1.OperationCreate) {
		c.refuse(below(atMatch, "operations"), "%s", why)
	}
	if kind.GroupKind == kubeschema.PodKind {
		return
	}
	for _, read := range slices.Concat(c.plan.MatchReads, written.Reads) {
		keys := read.Path.MapKeys()
		// What a variable itself reads is among the reads too.
		isSameForPods := read.Variable == celenv.NamespaceObject || read.Variable == celenv.RuleVariables ||
			read.Variable == celenv.Object && startsWith(keys, kind.PodPath) ||
			read.Variable == celenv.Request && startsWith(keys, []string{"namespace"})
		if !isSameForPods {
			path := fieldpath.Of(read.Variable).Join(read.Path...)
			c.refuse(at, "%s, and this depends on %s of a %s; match only Pods", why, path, kind)
		}
	}
}

func (c *compiler) named(name expr) ref { return ref{root: name, nulls: c.nulls} }

func (c *compiler) object() ref {
	object := c.named(celenv.Object)
	object.sure = []string{"metadata"}
	if c.plan.Kind.Builtin && c.plan.Kind.HasPod {
		object.sure = append(object.sure, "spec")
	}
	return object
}

// top returns the place of the whole object.
func (c *compiler) top() place {
	return place{
		t: c.plan.Version.Type, current: c.object(), keys: footprint{nil}, source: c.step.at,
		container: container{isInit: no}, allowed: yes, provided: yes, support: support{removable: true},
	}
}

// must is the test that an edit can be made, which fails the rule where it cannot.
func (c *compiler) must(test expr, at place, reason string) expr {
	if test != yes {
		c.step.mayFail = true
	}
	// The keys of a step's first list of containers stand for those of both.
	return must(test, fmt.Sprintf("rule %s: %s: %s", c.rule.Name, fieldpath.Of(at.keys[0]...), reason))
}

// share returns a variable that has the same value in any rule that uses it.
func (c *compiler) share(name string, value expr) expr {
	if !slices.Contains(c.variables, variable{name, value}) {
		c.variables = append(c.variables, variable{name, value})
	}
	return expr("variables." + name)
}

// asName makes an identifier of a rule's name. It has capitals only where the name has a dot, so no two are alike.
var asName = strings.NewReplacer("-", "_", ".", "Dot")

// define returns a variable of the rule's own.
func (c *compiler) define(purpose string, value expr) expr {
	// The API server would read an escape in a name with "__".
	start := strings.ReplaceAll(asName.Replace(c.rule.Name)+"_"+purpose, "__", "_U")
	if start[0] <= '9' {
		start = "_" + start
	}
	name := start
	for n := 2; slices.ContainsFunc(c.variables, func(v variable) bool { return v.name == name && v.value != value }); n++ {
		name = start + strconv.Itoa(n)
	}
	return c.share(name, value)
}
