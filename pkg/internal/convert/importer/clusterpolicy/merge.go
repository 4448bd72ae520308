package clusterpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// directive is the key by which a strategic merge deletes or replaces.
const directive = "$patch"

// strategicMerge translates a patchStrategicMerge.
func (p *patch) strategicMerge(source draft.Field) {
	top := p.topOfObject()
	top.isPlainPath = len(p.loops) == 0
	p.gate = append(p.gate, p.anchorTests(source, top.value))
	p.mergeMap(source, top, rule.ActionSet)
}

// mergeMap makes the edits of a map. Its conditions have been judged.
func (p *patch) mergeMap(source draft.Field, at place, action rule.Action) {
	if len(at.mapKeys()) > maxDepth {
		source.Refuse("a patch can be at most "+strconv.Itoa(maxDepth)+" maps deep", byHand)
		return
	}
	if directive := source.Get(directive); directive.IsSet() {
		p.mergeDirective(source, directive, at)
		return
	}
	for _, member := range source.Members() {
		m, text := anchorOf(member)
		key := p.scope.Value(member, text)
		switch {
		case source.Err() != nil:
			return
		case strings.HasPrefix(text, "$"):
			member.Refuse("of the directives of a strategic merge, only $patch has a translation", byHand)
		case m == conditional || m == global:
			if addsWithin(member) {
				below := at.child(key.Constant().Text())
				below.isPlainPath = false
				p.mergeMap(member, below, action)
			}
		case key.Constant() == nil:
			p.mergeComputedKey(member, at, key, m == addIfAbsent)
		case m == addIfAbsent:
			p.addIfAbsent(member, at.child(key.Constant().Text()))
		case !isIdentityOfElement(member, at):
			p.merge(member, at.child(key.Constant().Text()), action)
		}
	}
}

// isIdentityOfElement reports whether an entry is the name by which an item of the patch has been paired with the object's.
func isIdentityOfElement(member draft.Field, at place) bool {
	return member.Key() == "name" && len(at.keys) == 0 && len(at.items.path) > 0
}

func (p *patch) mergeDirective(source, directive draft.Field, at place) {
	switch directive.Text() {
	case "delete":
		p.remove(source, at)
	case "replace":
		if len(at.keys) == 0 {
			directive.Refuse("replacing a whole item or object has no translation", "edit its fields one by one")
		}
		p.replace(source, at, p.plainValue(source, at.t))
	default:
		directive.Refuse("of the values of $patch, only delete and replace have a translation", "remove it")
	}
}

func (p *patch) merge(source draft.Field, at place, action rule.Action) {
	switch source.Value.Kind() {
	case jsontree.Object:
		p.mergeMap(source, at, action)
	case jsontree.Array:
		p.mergeList(source, at)
	default:
		scope := p.scope
		if at.isPlainPath {
			scope = scope.With(jmespath.Here, func() jmespath.Value { return at.value })
		}
		p.mergeValue(source, at, action, valueOf(scope, source))
	}
}

// mergeValue merges a scalar, or whatever a {{ }} gives. Null removes.
func (p *patch) mergeValue(source draft.Field, at place, action rule.Action, value jmespath.Value) {
	value = value.Resolved()
	switch {
	case value.Merged != nil:
		for _, part := range value.Merged {
			part.IsNullIfAbsent = false
			p.mergeValue(source, at, action, part)
		}
	case value.Entries != nil:
		for _, entry := range value.Entries {
			p.mergeValue(source, at.child(entry.Key), action, entry.Value)
		}
	case value.IsAbsent() && value.IsNullIfAbsent:
		if action == rule.ActionSet {
			p.remove(source, at)
		}
	case value.Type.Shape == kubeschema.List && action == rule.ActionSet:
		p.mergeItems(source, at, value)
	case value.IsNullIfAbsent && value.Presence != nil && value.Expr != nil:
		p.mergeNullable(source, at, action, value)
	default:
		p.write(source, at, action, value)
	}
}

// mergeNullable writes an optional, and so nothing where Kyverno has null. There Kyverno removes what the object has.
func (p *patch) mergeNullable(source draft.Field, at place, action rule.Action, value jmespath.Value) {
	p.require(celsyntax.And(value.Needs...))
	value.Needs = nil
	e := edit{place: at, source: source, action: action, written: value.AsOptional()}
	alternatives := value.Alternatives()
	own := slices.IndexFunc(alternatives, func(e celsyntax.Expr) bool { return at.value.Optional != nil && celsyntax.Same(e, at.value.Optional) })
	if action == rule.ActionDefault && own == 0 {
		e.asSet = e.written
	} else if action == rule.ActionDefault {
		e.asSet = at.value.OrIfAbsent(value).AsOptional()
	}
	p.add(e)
	if action != rule.ActionSet {
		return
	}
	p.noteUntyped(at, value)
	if own < 0 {
		isNull := celsyntax.Not(value.Presence)
		p.add(edit{place: at.where(isNull), source: source, action: rule.ActionRemove, maySeeWrite: p.prefersOwn(at, value)})
	}
}

// prefersOwn reports whether a value is "own || other". Once that has been written, it is null just where it was before.
func (p *patch) prefersOwn(at place, value jmespath.Value) bool {
	if celsyntax.Function(value.Expr) != operators.Conditional {
		return false
	}
	first, other := celsyntax.Args(value.Expr)[1], celsyntax.Args(value.Expr)[2]
	return isCopyOf(first, at.value) && !p.reads(at, other) && len(p.loops) == 0 && len(at.when) == 0
}

// addIfAbsent translates +(key), which looks at that key alone: if it is there, nothing below it is filled in.
func (p *patch) addIfAbsent(source draft.Field, at place) {
	value := p.plainValue(source, at.t).Resolved()
	if kubeschema.IsEmptyMap(value.Constant()) || value.IsAbsent() && value.IsNullIfAbsent {
		return
	}
	mayHaveParts := value.Type.Shape.IsCollection() || value.Type.Shape == kubeschema.Any
	if mayHaveParts && !at.isListWithoutIdentity() {
		p.write(source, at.where(celsyntax.Not(at.value.IsPresent())), rule.ActionDefault, value)
		return
	}
	p.mergeValue(source, at, rule.ActionDefault, value)
}

func (p *patch) mergeComputedKey(source draft.Field, at place, key jmespath.Value, onlyIfAbsent bool) {
	if !source.IsSet() {
		source.Refuse("a rule cannot remove a key that is computed", "name each key")
		return
	}
	if !source.Value.IsScalar() || at.t.Shape != kubeschema.Map && at.t.Shape != kubeschema.Any {
		source.Refuse("a key can be computed only for a scalar in labels, annotations or another such map", byHand)
		return
	}
	action := rule.ActionSet
	if onlyIfAbsent {
		action = rule.ActionDefault
	}
	p.writeEntry(source, at, action, key, valueOf(p.scope, source))
}

// writeEntry writes one entry of a map, under a key that is computed.
func (p *patch) writeEntry(source draft.Field, at place, action rule.Action, key, value jmespath.Value) {
	entry := celsyntax.Entry{Key: p.need(source, key), Value: p.need(source, value)}
	if value.Type.Shape == kubeschema.Int || value.Type.Shape == kubeschema.Bool {
		if at.t.Child("").Shape == kubeschema.String {
			entry.Value = asString(value.Resolved())
		}
	}
	p.add(edit{place: at, source: source, action: action, written: celsyntax.Map(entry)})
}

// plainValue translates a part of a patch that is written as a whole. Kyverno drops each {} in it. That
// of emptyDir is kept, since the API server makes an emptyDir of a volume with no source.
func (p *patch) plainValue(source draft.Field, t *kubeschema.Type) jmespath.Value {
	switch source.Value.Kind() {
	case jsontree.Array:
		var items []jmespath.Value
		for _, item := range source.Items() {
			if hasAnchor(item, conditional, global, addIfAbsent) {
				item.Refuse("Kyverno drops an item with an anchor from a list that is new", "remove the anchor")
			}
			items = append(items, p.plainValue(item, t.Item()))
		}
		return jmespath.List(items)
	case jsontree.Object:
		var entries []jmespath.Entry
		for _, member := range source.Members() {
			_, text := anchorOf(member)
			if member.Key() == directive && member.Value.Text() == "replace" {
				continue
			}
			if !member.IsSet() || strings.HasPrefix(text, "$") {
				member.Refuse("a removal within a new value or a named item has no translation", "choose the item with (name), or remove this")
			}
			key := p.anchorKey(member, text)
			if value := p.plainValue(member, t.Child(key)); !kubeschema.IsEmptyMap(value.Constant()) || key == "emptyDir" {
				entries = append(entries, jmespath.Entry{Key: key, Value: value})
			}
		}
		return jmespath.Map(entries)
	default:
		return valueOf(p.scope, source)
	}
}
