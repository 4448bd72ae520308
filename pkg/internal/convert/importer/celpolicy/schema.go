package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// typeOf returns the type of the value at a path. It is kubeschema.Untyped where that is not known.
func (t *translator) typeOf(p path) *kubeschema.Type {
	segments := p.segments
	root := kubeschema.Untyped
	switch {
	case p.inObject(), isIdent(p.root, "oldObject"):
		root = t.version.Type
	case isIdent(p.root, "namespaceObject"):
		root = t.catalog.Kind(kubeschema.NamespaceKind).LookupType()
	case isIdent(p.root, "variables") && len(segments) > 0:
		if found := t.lookupNamed(segments[0].key); found != nil {
			root = found.kind.LookupType()
		}
		segments = segments[1:]
	}
	return root.At(path{segments: segments}.fieldPath())
}

// checkFields returns an error if the kind has no place for a path in the object.
func (t *translator) checkFields(p path) error {
	if !p.inObject() {
		return nil
	}
	for i, s := range p.segments {
		if s.isItem() {
			continue
		}
		if _, err := t.typeOf(p.prefix(i)).Lookup(s.key); err != nil {
			return err
		}
	}
	return nil
}

// isNeverPresent reports whether no version of the kind has a field on the path.
func (t *translator) isNeverPresent(p path) bool {
	return len(t.kind.Versions) == 1 && !t.kind.IsStandIn() && t.checkFields(p) != nil
}

// isAlwaysPresent reports whether every valid object has a value at the path, if it has the path's list items.
func (t *translator) isAlwaysPresent(p path) bool {
	if len(p.segments) == 0 || p.isItem() {
		return true
	}
	if !p.inObject() {
		return false
	}
	if p.parent().isItem() {
		return p.last().key == "name" && t.hasUniqueNames(p.parent().parent())
	}
	if p.equal(objectPath("metadata")) || p.equal(objectPath("apiVersion")) {
		return true
	}
	hasPod := t.kind.Builtin && t.kind.HasPod
	return hasPod && objectPath(t.kind.PodPath...).child("spec", kubeschema.AppContainers).hasPrefix(p)
}

// hasUniqueNames reports whether the API server requires a name of its own for each item of a list.
func (t *translator) hasUniqueNames(list path) bool {
	spec := objectPath(t.kind.PodPath...).child("spec")
	isList := func(key string) bool { return list.equal(spec.child(key)) }
	return t.kind.Builtin && t.kind.HasPod && (isList("volumes") || slices.ContainsFunc(kubeschema.ContainerLists, isList))
}

// sureLength returns how many segments of a path need no test before they are read. It is never all of them.
func (t *translator) sureLength(p path) int {
	sure := len(p.lastItem().segments)
	if isIdent(p.root, "variables") || isIdent(p.root, "request") {
		sure = max(sure, 1)
	}
	for sure < len(p.segments) {
		next := p.prefix(sure + 1)
		if !t.isSureMetadata(next) && !t.isAlwaysPresent(next) {
			break
		}
		sure++
	}
	return min(sure, len(p.segments)-1)
}

// optional returns an expression for the value at a path as an optional.
func (t *translator) optional(p path) expr { return p.readOptionalFrom(t.sureLength(p)) }

// orValue returns an expression for the value at a path, or for a fallback if that is absent.
func (t *translator) orValue(p path, fallback expr) expr {
	if t.isAlwaysPresent(p) {
		return p.read()
	}
	if t.isNeverPresent(p) {
		return fallback
	}
	return celsyntax.Method(t.optional(p), "orValue", fallback)
}

// present returns the condition that there is a value at a path. It is the same however the policy spells that.
func (t *translator) present(p path) expr {
	if t.isNeverPresent(p) {
		return celsyntax.Bool(false)
	}
	if t.isAlwaysPresent(p) {
		return celsyntax.Bool(true)
	}
	if t.sureLength(p) < len(p.segments)-1 {
		return celsyntax.Method(t.optional(p), "hasValue")
	}
	if read := p.read(); read.Kind() == ast.SelectKind {
		return celsyntax.Call("has", read)
	}
	return celsyntax.Call(operators.In, celsyntax.String(p.last().key), p.parent().read())
}

// asPresence recognises a condition that there is a value at a path.
func (t *translator) asPresence(e expr) (path, bool) {
	if target, _, ok := asMethod(e, "hasValue", 0); ok {
		return pathOf(target)
	}
	function, args := operator(e)
	if function == "has" && len(args) == 1 {
		p, _ := pathOf(args[0])
		return p, len(p.segments) > 0
	}
	if function != operators.In {
		return path{}, false
	}
	key, isText := celsyntax.Text(args[0])
	p, optional := operandPath(args[1])
	return p.child(key), isText && key != "" && !optional && t.isMap(p)
}

// isText reports whether an expression is known to give a string.
func (t *translator) isText(e expr) bool {
	if _, isLiteral := celsyntax.Text(e); isLiteral {
		return true
	}
	if target, args, ok := asMethod(e, "orValue", 1); ok {
		p, _ := pathOf(target)
		return t.typeOf(p).Shape == kubeschema.String && t.isText(args[0])
	}
	function, args := operator(e)
	switch function {
	case "string":
		return true
	case operators.Add:
		return slices.ContainsFunc(args, t.isText)
	case operators.Conditional:
		return t.isText(args[1]) && t.isText(args[2])
	}
	p, optional := pathOf(e)
	return !optional && t.typeOf(p).Shape == kubeschema.String
}

// isMap reports whether the value at a path is known to have keys.
func (t *translator) isMap(p path) bool {
	shape := t.typeOf(p).Shape
	return shape == kubeschema.Map || shape == kubeschema.Struct
}

// isSureMetadata reports whether a path leads to metadata that can be read with no test. A manifest
// may lack that of a pod template, but a rule's pod has it all the same.
func (t *translator) isSureMetadata(p path) bool {
	if len(p.segments) == 0 || p.last().key != "metadata" || t.typeOf(p) == kubeschema.Untyped {
		return false
	}
	if !p.inObject() {
		return len(p.segments) == 1 || len(p.segments) == 2 && isIdent(p.root, "variables")
	}
	isOfTemplate := t.kind.Builtin && t.kind.HasPod && p.parent().equal(objectPath(t.kind.PodPath...))
	return len(p.segments) == 1 || isOfTemplate
}
