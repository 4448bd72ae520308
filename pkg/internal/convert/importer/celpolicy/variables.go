package celpolicy

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// variable returns the value of one of the policy's variables. Every use gets the whole value, since the
// source works it out anew for each mutation, and since it is often a part of a path or of an Object{…}.
func (t *translator) variable(name string) expr {
	if value, isKnown := t.variables[name]; isKnown {
		t.spend(size(value))
		return value
	}
	declared := t.source.variableNamed(name)
	user := t.source.variableNamed(t.folding)
	if declared == nil || user != nil && declared.index >= user.index {
		t.refuse("it reads variables."+name+", which is not declared before it", "correct the policy")
		return celsyntax.Bool(false)
	}
	at, folding, facts := t.at, t.folding, t.facts
	t.at, t.folding, t.facts = declared.at, name, nil
	value := t.fold(declared.tree, nil)
	if celsyntax.IsTooLarge(value) {
		t.refuseAsTooLarge()
		value = celsyntax.Bool(false)
	}
	t.at, t.folding, t.facts = at, folding, facts
	t.variables[name] = value
	return value
}

// addVariables gives a rule its lookups, and takes back out those of the policy's variables that save saying
// something long twice. For each step, earlier has the edits of the mutations before its own.
func (t *translator) addVariables(made *draft.Rule, earlier [][]edit) {
	// A rule's variable sees the object before any step, so a later mutation can use it only if nothing in it has changed.
	type use struct {
		at    *expr
		edits []edit
	}
	var uses []use
	for i := range made.When {
		uses = append(uses, use{at: &made.When[i]})
	}
	for i := range made.Steps {
		step := &made.Steps[i]
		for j := range step.When {
			uses = append(uses, use{at: &step.When[j], edits: earlier[i]})
		}
		if step.Value != nil {
			uses = append(uses, use{at: &step.Value, edits: earlier[i]})
		}
	}
	for _, found := range t.lookups {
		made.Variables = append(made.Variables, draft.Variable{
			Name: found.variable, Expression: found.name,
			Lookup: &v1alpha1.Lookup{Kind: kindName(found.kind.GroupKind), Namespace: found.namespace, Optional: found.optional},
		})
		if slices.ContainsFunc(earlier, func(edits []edit) bool { return t.changesAny(edits, found.name) }) {
			t.refuse("it looks up an object by a name that one of its mutations changes", "split it into two policies")
		}
	}

	var kept []draft.Variable
	for _, declared := range slices.Backward(t.source.variables) {
		value := t.variables[declared.name]
		if value == nil || t.source.inlinesVariables || !isWorthAName(value) || t.lookupNamed(declared.name) != nil {
			continue
		}
		value = t.computed(value)
		named := celsyntax.Select(celsyntax.Ident("variables"), declared.name)
		rewritten := map[*expr]expr{}
		count := 0
		for _, u := range uses {
			if t.spend(size(*u.at)) && !t.changesAny(u.edits, value) {
				rewritten[u.at] = replaceAll(*u.at, value, named, &count)
			}
		}
		if count < 2 {
			continue
		}
		for at, e := range rewritten {
			*at = e
		}
		kept = slices.Insert(kept, 0, draft.Variable{Name: declared.name, Expression: value})
	}
	made.Variables = append(made.Variables, kept...)
}

func isWorthAName(value expr) bool {
	const fewestNodes = 10
	_, hasFields := fieldsOf(withoutDyn(value))
	return size(value) >= fewestNodes && !hasFields && celsyntax.Constant(value) == nil
}

func replaceAll(e, old, replacement expr, count *int) expr {
	if celsyntax.Same(e, old) {
		*count++
		return replacement
	}
	return mapOperands(e, func(operand expr) expr { return replaceAll(operand, old, replacement, count) })
}

// kindName returns a kind as a rule names it.
func kindName(gk kubeschema.GroupKind) string {
	if gk.Kind == kubeschema.AnyName {
		return kubeschema.Wildcard{Group: gk.Group}.String()
	}
	if kinds, err := kubeschema.ParseKinds(gk.Kind); err == nil && slices.Equal(kinds, []kubeschema.GroupKind{gk}) {
		return gk.Kind
	}
	return gk.Group + "/" + gk.Kind
}
