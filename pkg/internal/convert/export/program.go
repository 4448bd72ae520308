package export

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// program is what all rules do to one version of one kind. The API server
// decodes and defaults the object after each mutation, and forgets how it was
// sent. So there is one mutation, and each step is a variable that holds the
// whole object and is computed from the one before.
type program struct {
	kind       *kubeschema.Kind
	version    kubeschema.Version
	rules      []*rule.Rule
	operations []v1alpha1.Operation
	passes     int
	variables  []variable
	patch      variable

	optOutLabel string
	nulls       kubeschema.NullableFields
	// accesses has the matches and steps of one pass, in order.
	accesses []access
	turns    []turn
	problems []problem
}

type variable struct {
	name, comment string
	value         value
	// origin has no rule if the variable is not of any one's making.
	origin origin
	// repeat is set if it differs from an earlier variable only in the names of others.
	repeat bool
}

// origin is a place in a rule.
type origin struct {
	rule *rule.Rule
	at   jsontree.Pointer
}

type problem struct {
	origin
	reason string
}

type access struct {
	rule          *rule.Rule
	reads, writes *reach
	// undoes is set for a step that overwrites or removes.
	undoes bool
}

// meets reports whether the order of two accesses can matter.
func (a access) meets(b access) bool {
	return a.writes.overlaps(b.reads) || a.writes.overlaps(b.writes) || a.reads.overlaps(b.writes)
}

func newProgram(kind *kubeschema.Kind, version kubeschema.Version, rules []*rule.Rule, optOutLabel string) *program {
	p := &program{kind: kind, version: version, rules: rules, optOutLabel: optOutLabel, nulls: version.Nullable()}
	for _, r := range rules {
		p.operations = distinct(append(p.operations, r.Match.Operations...))
	}
	if reason := unlikeKinds[kind.GroupKind]; reason != "" {
		for _, r := range rules {
			p.problems = append(p.problems, problem{origin{r, below(atMatch, "kinds")}, reason})
		}
	}
	settled := p.settle()
	all := &reach{}
	for _, a := range p.accesses {
		all.add(a.writes)
	}
	c := newCompiler(p.plan(rules[0]), p.nulls)
	if net := c.net(c.t, all, sent, settled); net != settled {
		settled = p.define(variable{name: "net", comment: "Without the parents of what was added and then removed.", value: net})
	}
	p.patch = variable{name: "patch", value: c.patch(all, p.guard(all, settled))}
	p.report(c, origin{})
	return p
}

func (p *program) plan(r *rule.Rule) *rule.Plan { return r.Plan(p.kind.GroupKind, p.version.Name) }

func (p *program) report(c *compiler, from origin) {
	for _, r := range c.refusals {
		if r.at == nil {
			r.at = from.at
		}
		p.problems = append(p.problems, problem{origin{from.rule, r.at}, r.reason})
	}
}

var separators = regexp.MustCompile(`[^A-Za-z0-9]+`)

// define adds a variable, and returns a reference to it.
func (p *program) define(v variable) value {
	v.name = strings.TrimSuffix(separators.ReplaceAllString(v.name, "_"), "_")
	for stem, n := v.name, 2; slices.ContainsFunc(p.variables, func(other variable) bool { return other.name == v.name }); n++ {
		v.name = stem + "_" + strconv.Itoa(n)
	}
	v.value = v.value.dyn()
	p.variables = append(p.variables, v)
	return named("variables." + v.name)
}

// settle repeats the rules until a pass changes nothing. Variables are lazy, so
// a pass costs time only if the one before it changed something.
func (p *program) settle() value {
	states := []value{sent, p.pass(1, sent)}
	if p.passes = 1; p.settlesAtOnce() {
		return states[1]
	}
	// Each step may wait for another, one pass is spare, and the last only confirms.
	wanted := 2
	for _, r := range p.rules {
		wanted += len(p.plan(r).Steps)
	}
	for p.passes < min(wanted, rule.MaxPasses) {
		p.passes++
		states = append(states, p.pass(p.passes, states[p.passes-1]))
	}
	settled := failure("the rules do not settle in %d passes", p.passes)
	for i := p.passes; i > 0; i-- {
		settled = choose(equal(states[i], states[i-1]), states[i], settled)
	}
	return p.define(variable{name: "settled", comment: "The object after the first pass that changes nothing.", value: settled})
}

// settlesAtOnce proves that a second pass would change nothing: no step touches
// what it reads, or what an earlier one has read or written.
func (p *program) settlesAtOnce() bool {
	earlier := &reach{}
	for _, a := range p.accesses {
		earlier.add(a.reads)
		if earlier.overlaps(a.writes) {
			return false
		}
		earlier.add(a.writes)
	}
	return true
}

func (p *program) pass(number int, object value) value {
	for _, r := range p.rules {
		before := object
		plan, name := p.plan(r), fmt.Sprintf("pass%d_%s", number, r.Name)
		compile := func(at jsontree.Pointer, reads rule.Reads, build func(*compiler) value) value {
			c := newCompiler(plan, p.nulls)
			v := build(c)
			if number == 1 {
				c.reads.addReads(reads)
				p.accesses = append(p.accesses, access{r, c.reads, c.writes, c.step != nil && c.step.Action != rule.ActionDefault})
				p.report(c, origin{r, at})
			}
			return v
		}
		matches := compile(atMatch, plan.MatchReads, func(c *compiler) value { return c.match(r, plan, p.operations, object) })
		if matches != yes {
			matches = p.define(variable{name + "_matches", "Rule " + r.Name + ", spec.match", matches, origin{r, atMatch}, number > 1})
		}
		if plan.Err != nil {
			failed := choose(matches, failure("rule %s does not fit version %s", r.Name, p.version.Name), object)
			object = p.define(variable{name: name, value: failed})
		}
		for i, step := range plan.Steps {
			at := below(atSpec, "steps", strconv.Itoa(i))
			edited := compile(at, step.Reads, func(c *compiler) value { return c.apply(step, at, object) })
			comment := fmt.Sprintf("The object after rule %s, spec.steps[%d]", r.Name, i)
			object = p.define(variable{name + "_step" + strconv.Itoa(i), comment, choose(not(matches), object, edited), origin{r, at}, number > 1})
		}
		p.turns = append(p.turns, turn{r, number, before, object})
	}
	return object
}

// guard goes round once, unless rules disagree on where a custom kind's pod template is.
func (p *program) guard(all *reach, object value) value {
	var done []*kubeschema.Kind
	drafts := p.drafts(all)
	for _, r := range p.rules {
		plan := p.plan(r)
		if slices.Contains(done, plan.Kind) {
			continue
		}
		done = append(done, plan.Kind)
		for _, g := range guards {
			if g.updatesOnly && !slices.Contains(p.operations, v1alpha1.OperationUpdate) {
				continue
			}
			c := newCompiler(plan, p.nulls)
			c.drafts, c.optOutLabel = drafts, p.optOutLabel
			c.hoist = func(name, comment string, v value) value {
				return p.define(variable{name: name, comment: comment, value: v}).nullable()
			}
			if kept := g.keep(c, all, object); kept != object {
				object = p.define(variable{name: g.name, comment: g.comment, value: kept})
			}
			p.report(c, origin{})
		}
	}
	return object
}

// text is the same for two programs just when one policy can stand for both.
func (p *program) text() string {
	var text strings.Builder
	fmt.Fprintln(&text, p.operations, p.conditions(), p.patch.value, p.ruleNames())
	for _, v := range p.variables {
		fmt.Fprintln(&text, v.name, v.value)
	}
	return text.String()
}

func (p *program) ruleNames() []string {
	names := make([]string, len(p.rules))
	for i, r := range p.rules {
		names[i] = r.Name
	}
	return names
}

// conditions are the policy's matchConditions.
func (p *program) conditions() []entry {
	conditions := leftAlone(p.kind)
	if p.kind.Resource == "" {
		// Without its CRD a kind has no known plural, so the policy takes its whole group.
		return slices.Insert(conditions, 0, entry{"kind", equal(named("request.kind.kind"), quote(p.kind.Kind))})
	}
	return conditions
}
