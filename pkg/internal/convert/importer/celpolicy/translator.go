package celpolicy

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// These bound the work that one policy can cause. Policies that people write stay far below them.
const (
	maxWork  = 1_000_000
	maxEdits = 200
	maxText  = 100_000
)

// refusal says why a policy cannot be converted.
type refusal struct {
	at             draft.Field
	reason, advice string
}

// translator turns the conditions and mutations of a policy into those of a rule for one kind.
// The first refusal sticks, and from then on its methods return anything that is harmless.
type translator struct {
	source  *source
	catalog *kubeschema.Catalog
	kind    *kubeschema.Kind
	version kubeschema.Version

	// at is the field that is being read.
	at      draft.Field
	refusal *refusal
	notes   []string
	mayFail bool

	// conditions must hold before the first mutation. facts are known to hold before the present one.
	conditions, facts []expr
	// edits are those of the present mutation, and done those of the earlier ones.
	edits, done []edit

	lookups []lookup
	// variables has the folded value of each that has been used, and folding the name of the one that is being folded.
	variables map[string]expr
	folding   string

	formulas map[expr]*formula
	tests    map[string]*test
}

func newTranslator(s *source, kind *kubeschema.Kind, version string) *translator {
	return &translator{
		source: s, catalog: s.catalog, kind: kind, version: kind.Version(version),
		variables: map[string]expr{}, formulas: map[expr]*formula{}, tests: map[string]*test{},
	}
}

func (t *translator) failed() bool { return t.refusal != nil }

func (t *translator) refuse(reason, advice string) {
	if !t.failed() {
		t.refusal = &refusal{at: t.at, reason: reason, advice: advice}
	}
}

func (t *translator) refuseAsTooLarge() {
	t.refuse("it is too large or too intricate to convert", "split it into smaller policies")
}

// spend counts some work, and reports whether to go on.
func (t *translator) spend(work int) bool {
	*t.source.work += work
	if *t.source.work > maxWork {
		t.refuseAsTooLarge()
	}
	return !t.failed()
}

func (t *translator) note(note string) {
	if !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
}

func reorderNote(tool string) string {
	return "Where a list already has some of these items, " + tool + " also moves them into this order. This rule moves none."
}

// noteLeniency is called where the source fails if a path is absent, and a rule does not. That matters if the failure
// is ignored: the policy then passes over such objects in silence, which its author may have come to rely on.
func (t *translator) noteLeniency(p path, facts []expr) {
	if t.source.ignoresFailures && p.inObject() && len(p.segments) > 0 && !t.implies(with(t.facts, facts...), t.present(p)) {
		t.note("Without " + p.String() + ", the policy fails and is skipped. This rule still runs.")
	}
}

// noteFirstOnly is called where the source edits the first item that a search finds, and a rule edits all.
func (t *translator) noteFirstOnly(s search) {
	if !t.hasUniqueNames(s.list) || !slices.Equal(s.field, []string{"name"}) {
		t.note("If " + lastKey(s.list) + " has " + celsyntax.Format(s.value) + " twice, " + t.source.tool + " edits only the first. This rule edits both.")
	}
}

// translate returns the conditions, variables and steps of the rule. It has no steps if the policy changes nothing in the kind.
func (t *translator) translate(conditions []expr) draft.Rule {
	t.conditions = conditions
	for _, condition := range t.source.conditions {
		t.conditions = append(t.conditions, t.foldWhole(condition, t.conditions))
		t.checkReads(t.conditions[len(t.conditions)-1])
	}
	t.conditions = celsyntax.Conjuncts(t.simplify(celsyntax.And(t.conditions...), nil))
	if !t.canHold(t.conditions...) {
		return draft.Rule{}
	}

	planned := t.plan()
	var made draft.Rule
	// For each step, these are the edits of the mutations before its own.
	var earlier [][]edit
	for i, m := range planned {
		t.at = m.at
		for _, g := range m.groups {
			// The conditions say nothing of an object that an earlier step has changed.
			made.Steps = append(made.Steps, t.step(g, t.unchanged(t.conditions, editsOf(planned[:i+1], g))))
			earlier = append(earlier, editsOf(planned[:i], nil))
			for _, e := range g {
				t.checkReads(e.expressions()...)
			}
		}
	}
	when := celsyntax.And(t.conditions...)
	t.mayFail = t.mayFail || t.canFail(when, nil)
	made.When = celsyntax.Conjuncts(t.computed(t.withoutNeedlessFallbacks(when, nil)))
	t.addVariables(&made, earlier)
	return made
}

// foldWhole folds one of the policy's expressions.
func (t *translator) foldWhole(e expression, facts []expr) expr {
	t.at = e.at
	folded := t.fold(e.tree, facts)
	if celsyntax.IsTooLarge(folded) {
		t.refuseAsTooLarge()
		return celsyntax.Bool(false)
	}
	t.checkFunctions(folded)
	return folded
}

// checkReads refuses the read of a field that the kind cannot have.
func (t *translator) checkReads(expressions ...expr) {
	for _, r := range t.readsOf(expressions...) {
		if err := t.checkFields(r.path); err != nil {
			t.refuse("it reads "+r.path.String()+", which a "+t.kind.Kind+" cannot have: "+err.Error(), "correct the path, or test object.kind first")
		}
	}
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }
