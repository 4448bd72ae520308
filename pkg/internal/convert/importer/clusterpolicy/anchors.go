package clusterpolicy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// modifier is the character before the parenthesis of an anchor.
type modifier string

const (
	plainKey    modifier = "none"
	conditional modifier = ""
	global      modifier = "<"
	addIfAbsent modifier = "+"
)

var anchorSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([+<=X^]?)\((.+)\)\s*$`) })

// anchorOf takes apart the key of an entry in a strategic merge.
func anchorOf(member draft.Field) (m modifier, key string) {
	found := anchorSyntax().FindStringSubmatch(member.Key())
	if found == nil {
		return plainKey, member.Key()
	}
	m = modifier(found[1])
	if m != conditional && m != global && m != addIfAbsent {
		member.Malformed("this anchor is for rules that validate")
	}
	return m, found[2]
}

// hasAnchor reports whether a part of a patch has an anchor of one of some sorts, at any depth.
func hasAnchor(source draft.Field, sorts ...modifier) bool {
	if source.Value.Kind() == jsontree.Array {
		return slices.ContainsFunc(source.Items(), func(item draft.Field) bool { return hasAnchor(item, sorts...) })
	}
	return source.Value.Kind() == jsontree.Object && slices.ContainsFunc(source.Members(), func(member draft.Field) bool {
		m, _ := anchorOf(member)
		return slices.Contains(sorts, m) || hasAnchor(member, sorts...)
	})
}

// anchorTests returns what the anchors in a map ask of the object's value there. A global anchor in a
// list asks that some item pass. A conditional one there only chooses items, and so asks nothing here.
func (p *patch) anchorTests(source draft.Field, value jmespath.Value) celsyntax.Expr {
	var tests []celsyntax.Expr
	for _, member := range source.Members() {
		m, key := anchorOf(member)
		if !hasAnchor(member, conditional, global) && m != conditional && m != global {
			continue
		}
		field := value.Field(p.anchorKey(member, key))
		switch {
		case m == addIfAbsent:
			member.Refuse("a condition within +( ) is judged only where the key is absent, and then fails", "move the condition out of it")
		case m != plainKey:
			tests = append(tests, p.anchorTest(member, field))
		case member.Value.Kind() == jsontree.Object:
			tests = append(tests, p.anchorTests(member, field))
		case hasAnchor(member, global):
			tests = append(tests, p.someItemTest(member, field))
		}
	}
	return celsyntax.And(tests...)
}

func (p *patch) anchorKey(member draft.Field, key string) string {
	constant := p.scope.Value(member, key).Constant()
	if constant == nil {
		member.Refuse("the key of a condition cannot be computed", "make it a precondition")
	}
	return constant.Text()
}

func (p *patch) someItemTest(list draft.Field, value jmespath.Value) celsyntax.Expr {
	item := anchoredItem(list)
	if hasAnchor(item, conditional) {
		item.Refuse("the item has both ( ) and <( ) anchors, and Kyverno then edits no item", "make the <( ) a precondition")
	}
	if !value.Type.Shape.IsCollection() && value.Type.Shape != kubeschema.Any {
		return celsyntax.Bool(false)
	}
	name := jmespath.ItemName(value.Expr, value.Expr)
	return celsyntax.Exists(value.OrEmpty(), name, p.anchorTests(item, value.Item(celsyntax.Ident(name))))
}

// anchoredItem returns the one item of a list that has anchors.
func anchoredItem(list draft.Field) draft.Field {
	anchored := slices.DeleteFunc(list.Items(), func(item draft.Field) bool { return !hasAnchor(item, conditional, global, addIfAbsent) })
	if len(anchored) > 1 {
		anchored[1].Refuse("Kyverno garbles a list in which two items have anchors", "give each a rule of its own")
	}
	return anchored[0]
}

// anchorTest translates the value of a conditional or a global anchor. An absent key fails every one.
func (p *patch) anchorTest(pattern draft.Field, value jmespath.Value) celsyntax.Expr {
	if pattern.Value.IsScalar() {
		expected := valueOf(p.scope, pattern)
		return jmespath.Both(value, expected, func(value, expected jmespath.Value) celsyntax.Expr { return p.patternTest(pattern, value, expected) })
	}
	if pattern.Value.Kind() != jsontree.Object {
		pattern.Refuse("Kyverno also writes a list or a null that is given as a condition", "make it a precondition, or put <( ) on a field of the list's item")
	}
	tests := []celsyntax.Expr{value.IsPresent()}
	if addsWithin(pattern) {
		return tests[0] // Kyverno then tests nothing else in this map.
	}
	for _, member := range pattern.Members() {
		m, key := anchorOf(member)
		// Kyverno writes the plain fields of a condition too. That changes nothing only if each matches just itself.
		isPattern := member.Value.IsScalar() && strings.ContainsAny(member.Value.Text(), "*?|&!<>")
		if m == global || m == plainKey && isPattern {
			member.Refuse("Kyverno writes this pattern into the object, or tests it by other rules than an anchor", "put the anchor on this key alone, and not on the map around it")
		}
		tests = append(tests, p.anchorTest(member, value.Field(p.anchorKey(member, key))))
	}
	return celsyntax.And(tests...)
}

// addsWithin reports whether a map has +( ) on one of its own keys.
func addsWithin(source draft.Field) bool {
	return source.Value.Kind() == jsontree.Object && slices.ContainsFunc(source.Members(), func(member draft.Field) bool {
		m, _ := anchorOf(member)
		return m == addIfAbsent
	})
}
