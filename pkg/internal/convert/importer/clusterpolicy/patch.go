package clusterpolicy

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// patch gathers the edits of one patchStrategicMerge or patchesJson6902.
// Kyverno works out all its conditions and values before it makes any of them.
type patch struct {
	*converter
	scope jmespath.Scope
	loops []loop
	// gate must hold for the patch to do anything.
	gate  []celsyntax.Expr
	edits []edit
}

// edit writes or removes the value at one place.
type edit struct {
	place
	source   draft.Field
	action   rule.Action
	written  celsyntax.Expr
	position v1alpha1.Position
	// removed leads from the place to what is removed.
	removed fieldpath.Path
	// asSet, if not nil, is what a set must write to do the same as this default.
	asSet celsyntax.Expr
	// isAppend is set if written has the items to add to a list that has no identity.
	isAppend bool
	// maySeeWrite is set if the edit's condition gives the same after an earlier edit of its place.
	maySeeWrite bool
}

func (p *patch) add(e edit) {
	if slices.Contains(e.keys, "") {
		e.source.Refuse("a rule cannot name an empty key", "remove it")
	}
	if len(p.edits) == draft.MaxSteps {
		e.source.Refuse("a patch can make at most "+strconv.Itoa(draft.MaxSteps)+" edits", "split the rule")
	}
	if e.source.Err() == nil {
		p.edits = append(p.edits, e)
	}
}

func (p *patch) remove(source draft.Field, at place) {
	p.add(edit{place: at, source: source, action: rule.ActionRemove})
}

// need returns the CEL of a value, and keeps the patch from running where that is absent. Kyverno fails there.
func (p *patch) need(source draft.Field, value jmespath.Value) celsyntax.Expr {
	value = value.Resolved()
	if !value.CheckExpr(source) {
		return celsyntax.String("")
	}
	if celsyntax.IsFalse(value.IsPresent()) {
		source.Refuse("it reads a field that no "+p.kind.Kind.Kind+" has", "correct the field, or take that kind out of the match")
	}
	p.require(value.IsPresent())
	return value.Expr
}

func (p *patch) require(isPresent celsyntax.Expr) {
	p.noteAbsence(isPresent)
	p.gate = append(p.gate, isPresent)
}

// write makes an edit that sets or defaults a value as a fragment does, by merging it in.
func (p *patch) write(source draft.Field, at place, action rule.Action, value jmespath.Value) {
	e := edit{place: at, source: source, action: action, written: p.need(source, value)}
	if at.t.Identity != nil {
		e.position = v1alpha1.PositionLast
	}
	if action == rule.ActionSet {
		e.written = p.settling(e.written, at.value)
		p.noteUntyped(at, value)
	} else if !at.t.Shape.IsCollection() && at.t.Shape != kubeschema.Any {
		e.asSet = at.value.OrIfAbsent(value.Sure()).Resolved().Expr
	}
	p.add(e)
}

// noteUntyped tells of a copy that may turn out to be a map or a list, since neither side has a schema.
func (p *patch) noteUntyped(at place, value jmespath.Value) {
	if at.t.Shape == kubeschema.Any && value.Type.Shape == kubeschema.Any {
		p.note(noteMerged(at.key()))
	}
}

// replace puts a map or a list in the place of the object's own, of which nothing is kept.
func (p *patch) replace(source draft.Field, at place, value jmespath.Value) {
	written := p.need(source, value)
	isOneValue := at.isListWithoutIdentity() || at.t.Shape == kubeschema.Any && value.Type.Shape == kubeschema.List
	isEmpty := value.Constant() != nil && kubeschema.IsZero(value.Constant())
	switch {
	case isEmpty && at.takesEmptyForAbsent():
		p.remove(source, at)
	case isOneValue && !isEmpty && !hasListOfMaps(value):
		p.write(source, at, rule.ActionSet, value)
	case p.reads(at, written):
		// The value would be gone by the time that it is read.
		if at.t.Shape == kubeschema.List || value.Entries == nil {
			source.Refuse("it replaces "+at.key()+" with a value that is computed from it", "edit its fields or its items one by one")
		}
		p.keep(source, at, value)
	case at.t.Shape == kubeschema.Struct && !hasListOfMaps(value):
		// A default could stand back, and leave the object with neither its own value nor the new one.
		p.remove(source, at)
		p.write(source, at, rule.ActionSet, value)
	default:
		p.remove(source, at)
		p.write(source, at, rule.ActionDefault, value)
	}
}

// hasListOfMaps reports whether a value spells out such a list. Lint takes a set of one for a slip.
func hasListOfMaps(value jmespath.Value) bool {
	return slices.ContainsFunc(value.Items, func(item jmespath.Value) bool { return item.Entries != nil }) ||
		slices.ContainsFunc(value.Entries, func(entry jmespath.Entry) bool { return hasListOfMaps(entry.Value) })
}

// keep merges a value that Kyverno would put in the place of the user's own.
func (p *patch) keep(source draft.Field, at place, value jmespath.Value) {
	p.note(noteKeeps(at.key()))
	if constant := value.Constant(); constant == nil || !kubeschema.IsZero(constant) {
		p.write(source, at, actionFor(at.t, value), value)
	}
}

// actionFor prefers default for list items that have nothing to overwrite with.
func actionFor(list *kubeschema.Type, value jmespath.Value) rule.Action {
	if list.Identity == nil || value.Items == nil {
		return rule.ActionSet
	}
	for _, item := range value.Items {
		if len(list.Identity.Keys) > 0 && !isOnlyIdentity(item, nil, list.Identity) {
			return rule.ActionSet
		}
	}
	return rule.ActionDefault
}

// isOnlyIdentity reports whether a part of an item, at some keys, has nothing but what tells the item from others.
func isOnlyIdentity(part jmespath.Value, keys []string, identity *kubeschema.Identity) bool {
	if part.Entries == nil {
		return slices.ContainsFunc(identity.Keys, func(key kubeschema.Key) bool { return slices.Equal(key.Path, keys) })
	}
	return !slices.ContainsFunc(part.Entries, func(entry jmespath.Entry) bool {
		return !isOnlyIdentity(entry.Value, append(slices.Clip(keys), entry.Key), identity)
	})
}

// reads reports whether an expression depends on the value at a place.
func (p *patch) reads(at place, e celsyntax.Expr) bool {
	if n := len(at.items.variables); n > 0 {
		e = celsyntax.Substitute(e, at.items.variables[n-1], celsyntax.Ident(celenv.Self))
	}
	return draft.ReadsOf(at.items.path.MapKeys(), e).Overlap(draft.Places{at.mapKeys()})
}

// settling keeps a value that is the object's own with a prefix or a suffix from gaining that in every pass.
func (p *patch) settling(written celsyntax.Expr, own jmespath.Value) celsyntax.Expr {
	if celsyntax.HasPlainKeys(written) {
		var entries []celsyntax.Entry
		for _, entry := range celsyntax.Entries(written) {
			key, _ := celsyntax.Text(entry.Key)
			// A policy that replaces a map has to copy the fields that it leaves as they are.
			if field := own.Field(key); !isCopyOf(entry.Value, field) {
				entries = append(entries, celsyntax.Entry{Key: entry.Key, Value: p.settling(entry.Value, field)})
			}
		}
		return celsyntax.Map(entries...)
	}
	parts := celsyntax.Operands(operators.Add, written)
	i := slices.IndexFunc(parts, func(part celsyntax.Expr) bool { return isCopyOf(part, own) })
	isText := func(part celsyntax.Expr) bool { _, ok := celsyntax.Text(part); return ok }
	if i < 0 || !slices.ContainsFunc(parts, isText) {
		return written
	}
	var tests []celsyntax.Expr
	if i > 0 {
		tests = append(tests, celsyntax.Method(parts[i], "startsWith", celsyntax.Concat(parts[:i]...)))
	}
	if i < len(parts)-1 {
		tests = append(tests, celsyntax.Method(parts[i], "endsWith", celsyntax.Concat(parts[i+1:]...)))
	}
	p.note(noteSettles)
	return celsyntax.Choose(celsyntax.And(tests...), parts[i], written)
}

func isCopyOf(e celsyntax.Expr, own jmespath.Value) bool {
	return own.Expr != nil && (celsyntax.Same(e, own.Expr) || own.Type.Shape == kubeschema.Any && celsyntax.Same(e, asString(own)))
}
