package clusterpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// put translates an add or a replace. Kyverno creates the parents for an add, and fails a replace of what is absent.
func (o operation) put(value jmespath.Value) {
	last := len(o.tokens) - 1
	parent, token := o.walk(o.tokens[:last]), o.tokens[last]
	isIndex := o.loopIndexedBy(token, parent) != nil
	switch {
	case o.source.Err() != nil:
		return
	case o.name != "replace" && (isIndex || isList(parent, token)):
		o.insert(parent, token, value)
	case !isIndex && !isList(parent, token) && o.template.HasInsert(token):
		if parent.t.Shape == kubeschema.Struct || value.Type.Shape.IsCollection() || o.name == "replace" {
			o.refuse("a key can be computed only to add a scalar to labels, annotations or another such map", byHand)
		}
		o.writeEntry(o.source, parent, rule.ActionSet, o.key(token), value)
	default:
		o.overwrite(o.step(parent, token), value)
	}
	if o.name != "replace" {
		o.createLists(value)
	}
}

func (o operation) overwrite(at place, value jmespath.Value) {
	isCollection := value.Type.Shape.IsCollection() || at.t.Shape.IsCollection()
	switch {
	case value.IsUnquoted && at.t.Shape != kubeschema.String && at.t.Shape != kubeschema.Quantity:
		o.refuse("Kyverno reads the text of this {{ }} as YAML, and its type is not known", "put quotes around it if it is a string")
	case len(at.keys) == 0 && isCollection:
		o.refuse("a whole item of a list is replaced", "replace its fields one by one")
	case o.name == "replace" && !o.hasWritten(at) && !isCollection && len(at.keys) > 0:
		o.noteAbsence(at.value.IsPresent())
		at = at.where(at.value.IsPresent())
	case o.name == "replace" && !o.hasWritten(at) && len(at.items.path) == 0:
		o.require(at.value.IsPresent())
	}
	isMetadata := at.t.Keys != kubeschema.AnyKeys && slices.Contains(at.keys, "metadata")
	switch {
	case !isCollection:
		o.write(o.source, at, rule.ActionSet, value)
	case o.name == "add" && (isKept(at, value) || isMetadata):
		o.keep(o.source, at, value)
	default:
		o.replace(o.source, at, value)
	}
}

// insert adds an item at one end of a list.
func (o operation) insert(list place, token string, item jmespath.Value) {
	position := map[string]v1alpha1.Position{jsontree.End: v1alpha1.PositionLast, "-1": v1alpha1.PositionLast, "0": v1alpha1.PositionFirst}[token]
	if position == "" {
		o.refuse("a rule can add an item only at the start or at the end of a list", "use 0 or - as the index")
		return
	}
	o.note(noteOnce(list.key()))
	e := edit{place: list, source: o.source, action: rule.ActionDefault, written: celsyntax.List(o.need(o.source, item)), position: position}
	switch {
	case list.t.Identity == nil || list.t.Identity.Inferred:
		e.action, e.isAppend = rule.ActionSet, true
	case list.key() == "env" && position == v1alpha1.PositionLast:
		// A container may have two variables of one name, and then gets the later one.
		e.action = rule.ActionSet
	}
	if n := len(o.edits); n > 0 && o.edits[n-1].continuesWith(e) {
		earlier, added := o.edits[n-1].written.AsList().Elements(), e.written.AsList().Elements()
		if position == v1alpha1.PositionFirst {
			earlier, added = added, earlier
		}
		o.edits[n-1].written = celsyntax.List(slices.Concat(earlier, added)...)
		return
	}
	o.add(e)
}

// continuesWith reports whether two edits add items at the same end of the same list.
func (e edit) continuesWith(next edit) bool {
	if e.position != next.position || e.action != next.action || e.isAppend != next.isAppend {
		return false
	}
	isSameList := e.items.path.Equal(next.items.path) && slices.Equal(e.keys, next.keys)
	return isSameList && e.written.Kind() == ast.ListKind && slices.EqualFunc(e.when, next.when, celsyntax.Same)
}

// createLists adds what Kyverno makes of a path such as terms/0/key where the list is absent: a list with one new item.
func (o operation) createLists(value jmespath.Value) {
	at := o.topOfObject()
	for i, token := range o.tokens[:len(o.tokens)-1] {
		isOneValue := at.t.Identity == nil || at.t.Identity.Inferred
		if isList(at, token) && (token == "0" || token == "-1") && isOneValue && !celsyntax.IsTrue(at.value.IsPresent()) {
			o.write(o.source, at, rule.ActionDefault, o.nested(at, o.tokens[i:], value))
			return
		}
		at = o.step(at, token)
	}
}

func (o operation) nested(at place, tokens []string, value jmespath.Value) jmespath.Value {
	switch {
	case len(tokens) == 0:
		return value
	case o.template.HasInsert(tokens[0]):
		o.refuse("a part of the path is computed", byHand)
		return value
	case isList(at, tokens[0]):
		return jmespath.List([]jmespath.Value{o.nested(at.enterEach(), tokens[1:], value)})
	default:
		return jmespath.Map([]jmespath.Entry{{Key: tokens[0], Value: o.nested(at.child(tokens[0]), tokens[1:], value)}})
	}
}
