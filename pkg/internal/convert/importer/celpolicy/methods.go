package celpolicy

import (
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

func (t *translator) foldMethod(e expr, facts []expr) expr {
	target, name, args := e.AsCall().Target(), e.AsCall().FunctionName(), e.AsCall().Args()
	if p, fallback, ok := asFallback(e); ok {
		return t.orValue(p, fallback)
	}
	if len(celsyntax.Bound(e)) > 0 && !strings.HasPrefix(name, "opt") {
		return t.foldLoop(t.orEmpty(target, facts), name, args)
	}
	switch {
	case name == "size" && len(args) == 0:
		return celsyntax.Call("size", t.orEmpty(target, facts))
	case name == "escapeKey" && len(args) == 1 && isIdent(target, "jsonpatch"):
		if key, isText := celsyntax.Text(args[0]); isText {
			return celsyntax.String(strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
		}
	case isTextTest(e):
		if p, optional := pathOf(target); !optional && !t.isFilledIn(p) && len(p.segments) > 0 && t.implies(facts, t.present(p)) {
			return celsyntax.Method(t.orValue(p, celsyntax.String("")), name, args...)
		}
	case name == "indexOf" && len(args) == 1:
		if index := t.foldIndexOf(target, args[0]); index != nil {
			return index
		}
	}
	return e
}

// foldIndexOf returns the index at which a list has one of its own items, or nil.
func (t *translator) foldIndexOf(source, wanted expr) expr {
	item, optional := pathOf(wanted)
	if optional {
		return nil
	}
	// A list of names has an item's name where the list has the item.
	if names, args, isMap := asMethod(source, "map", 2); isMap && len(item.items()) > 0 {
		list, isList := listOf(names)
		owner := item.lastItem()
		if isList && list.equal(owner.parent()) && celsyntax.Same(celsyntax.Substitute(args[1], args[0].AsIdent(), owner.read()), wanted) {
			return owner.last().index
		}
	}
	list, isList := listOf(source)
	if !isList || !item.isItem() {
		return nil
	}
	if list.equal(item.parent()) {
		return item.last().index
	}
	// list.filter(item, item.name == 'a')[0] is the first that has the name.
	filtered, filter, isFilter := asMethod(item.root, "filter", 2)
	if !isFilter || len(item.segments) != 1 || !celsyntax.Same(item.last().index, celsyntax.Int(0)) {
		return nil
	}
	s, isSearch := asMembership(celsyntax.Method(filtered, "exists", filter...))
	if !isSearch || !s.list.equal(list) {
		return nil
	}
	field := path{root: filter[0]}.child(s.field...)
	return celsyntax.Method(celsyntax.Method(list.read(), "map", filter[0], field.read()), "indexOf", s.value)
}

func (t *translator) foldLoop(source expr, name string, args []expr) expr {
	if name == "all" && len(args) == 2 {
		if function, _ := operator(args[1]); function == operators.NotEquals {
			return celsyntax.Not(t.foldLoop(source, "exists", []expr{args[0], celsyntax.Not(args[1])}))
		}
	}
	if name != "exists" || len(args) != 2 {
		return celsyntax.Method(source, name, args...)
	}
	// This holds of a list's items and of a map's keys alike.
	if function, sides := operator(args[1]); function == operators.Equals && celsyntax.Same(sides[0], args[0]) && !celsyntax.UsesAny(sides[1], args[0].AsIdent()) {
		membership := celsyntax.Call(operators.In, sides[1], source)
		if p, ok := t.asPresence(membership); ok {
			return t.present(p)
		}
		return membership
	}
	return celsyntax.Method(source, name, args...)
}
