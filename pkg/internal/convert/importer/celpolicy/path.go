package celpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// path is a chain of fields and list items, such as object.spec.containers[0].image.
type path struct {
	root     expr
	segments []segment
}

// segment is a map key or, if index is set, one item of a list.
type segment struct {
	key   string
	index expr
}

func (s segment) isItem() bool { return s.index != nil }

func (s segment) equal(other segment) bool {
	if s.isItem() && other.isItem() {
		return celsyntax.Same(s.index, other.index)
	}
	return s.isItem() == other.isItem() && s.key == other.key
}

// A position stands for the index of the item that a loop is at. Its name cannot be
// parsed, so it is never that of a variable in the policy.
const positionPrefix = "@"

func position(depth int) expr { return celsyntax.Ident(positionPrefix + strconv.Itoa(depth)) }

func isPosition(e expr) bool {
	return e.Kind() == ast.IdentKind && strings.HasPrefix(e.AsIdent(), positionPrefix)
}

func objectPath(keys ...string) path { return path{root: celsyntax.Ident("object")}.child(keys...) }

// pathOf returns the path that an expression reads, and whether it gives an optional.
// Any expression is at least the root of a path with no segments.
func pathOf(e expr) (p path, optional bool) {
	if e.Kind() == ast.SelectKind {
		p, optional = operandPath(e.AsSelect().Operand())
		return p.child(e.AsSelect().FieldName()), optional
	}
	function, args := operator(e)
	if function != operators.Index && function != operators.OptIndex && function != operators.OptSelect {
		return path{root: e}, false
	}
	p, optional = operandPath(args[0])
	optional = optional || function != operators.Index
	if key, isText := celsyntax.Text(args[1]); isText && key != "" {
		return p.child(key), optional
	}
	if !optional && isListIndex(args[1]) {
		return p.item(args[1]), false
	}
	return path{root: e}, false
}

// operandPath is pathOf for a value from which a field is selected. That gives the same
// field, or none, whether or not the value is wrapped in dyn() or orValue({}).
func operandPath(e expr) (p path, optional bool) {
	e = withoutDyn(e)
	if target, args, ok := asMethod(e, "orValue", 1); ok && isEmptyMap(args[0]) {
		if inner, isOptional := pathOf(target); isOptional {
			return inner, false
		}
	}
	return pathOf(e)
}

func isListIndex(e expr) bool {
	_, isInteger := integer(e)
	_, isSearch := asSearch(e)
	return isInteger || isSearch || isPosition(e)
}

// listOf returns the path of a list that an expression reads, with or without orValue([]).
func listOf(e expr) (path, bool) {
	e = withoutDyn(e)
	if target, args, ok := asMethod(e, "orValue", 1); ok && isEmptyList(args[0]) {
		return pathOf(target)
	}
	p, optional := pathOf(e)
	return p, !optional && len(p.segments) > 0
}

func (p path) child(keys ...string) path {
	p.segments = slices.Clip(p.segments)
	for _, key := range keys {
		p.segments = append(p.segments, segment{key: key})
	}
	return p
}

func (p path) item(index expr) path {
	p.segments = append(slices.Clip(p.segments), segment{index: index})
	return p
}

func (p path) prefix(length int) path {
	p.segments = p.segments[:length]
	return p
}

func (p path) parent() path { return p.prefix(len(p.segments) - 1) }

func (p path) last() segment { return p.segments[len(p.segments)-1] }

func (p path) isItem() bool { return len(p.segments) > 0 && p.last().isItem() }

// lastItem returns the innermost list item on the path, or its root.
func (p path) lastItem() path {
	for len(p.segments) > 0 && !p.isItem() {
		p = p.parent()
	}
	return p
}

// items returns each list item on the path, from the outermost.
func (p path) items() []path {
	var items []path
	for i, s := range p.segments {
		if s.isItem() {
			items = append(items, p.prefix(i+1))
		}
	}
	return items
}

// keysBelow returns the keys that follow a prefix of the path which has all its list items.
func (p path) keysBelow(prefix path) []string {
	var keys []string
	for _, s := range p.segments[len(prefix.segments):] {
		keys = append(keys, s.key)
	}
	return keys
}

func (p path) inObject() bool { return isIdent(p.root, "object") }

func (p path) hasPrefix(prefix path) bool {
	return len(prefix.segments) <= len(p.segments) &&
		slices.EqualFunc(p.segments[:len(prefix.segments)], prefix.segments, segment.equal) &&
		celsyntax.Same(p.root, prefix.root)
}

func (p path) equal(other path) bool {
	return len(p.segments) == len(other.segments) && p.hasPrefix(other)
}

// overlaps reports whether one of two paths in the object may lead to or into the other.
func (p path) overlaps(other path) bool {
	for i := range min(len(p.segments), len(other.segments)) {
		a, b := p.segments[i], other.segments[i]
		if !a.equal(b) && !mayBeOneItem(a, b) {
			return false
		}
	}
	return true
}

func mayBeOneItem(a, b segment) bool {
	if !a.isItem() || !b.isItem() {
		return false
	}
	_, firstIsNumber := integer(a.index)
	_, secondIsNumber := integer(b.index)
	if firstIsNumber && secondIsNumber {
		return false
	}
	first, firstIsSearch := asSearch(a.index)
	second, secondIsSearch := asSearch(b.index)
	return !firstIsSearch || !secondIsSearch || !slices.Equal(first.field, second.field)
}

// read returns an expression for the value, which fails if that is absent.
func (p path) read() expr { return p.readOptionalFrom(len(p.segments)) }

// readOptionalFrom returns an expression in which the segments after the first few may be absent.
func (p path) readOptionalFrom(sure int) expr {
	e := p.root
	for i, s := range p.segments {
		switch {
		case s.isItem():
			e = celsyntax.Call(operators.Index, e, s.index)
		case i < sure:
			e = celsyntax.Select(e, s.key)
		default:
			e = celsyntax.OptionalSelect(e, s.key)
		}
	}
	return e
}

// fieldPath returns the path with [*] for each list item.
func (p path) fieldPath() fieldpath.Path {
	var converted fieldpath.Path
	for _, s := range p.segments {
		converted = append(converted, fieldpath.Segment{Key: s.key})
	}
	return converted
}

func (p path) String() string { return p.fieldPath().String() }

func lastKey(p path) string {
	keys := p.fieldPath().MapKeys()
	return keys[len(keys)-1]
}
