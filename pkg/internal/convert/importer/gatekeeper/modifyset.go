package gatekeeper

import (
	"encoding/json"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// setValues are those of a ModifySet. Gatekeeper takes an item for one of them only if the two are equal in every field.
type setValues struct{ field draft.Field }

// merging appends the values that a list lacks.
type merging struct{ setValues }

// pruning removes the values from a list.
type pruning struct{ setValues }

func readSetEdit(parameters draft.Field, tests pathTests) edit {
	parameters.Only("operation", "values", "pathTests")
	parameters.Get("values").Only("fromList")
	values := setValues{field: parameters.Get("values", "fromList")}
	if len(values.field.Items()) == 0 {
		values.field.Refuse("the mutator never changes anything, since it has no values", deleteOrCorrect)
	}
	switch operation := parameters.Get("operation"); operation.Text() {
	case "", "merge":
	case "prune":
		if tests.absent > 0 {
			parameters.Get("pathTests").Refuse("the mutator never changes anything, since it prunes only a list that is absent", deleteOrCorrect)
		}
		return pruning{values}
	default:
		operation.Malformed("want merge or prune")
	}
	return merging{values}
}

func (v setValues) check(t *kubeschema.Type) {
	if !t.Admits(jsontree.Array) {
		v.field.Malformed("a ModifySet needs a list, and its location is " + t.Shape.String())
	}
	checkFits(v.field, t)
}

func (v setValues) distinct() []*jsontree.Node {
	var values []*jsontree.Node
	seen := map[string]bool{}
	for _, value := range v.field.Value.Items() {
		if text := string(value.JSON()); !seen[text] {
			seen[text] = true
			values = append(values, value)
		}
	}
	return values
}

// created keeps a value that is there twice, as Gatekeeper does in a new list, unless the list is a set.
func (m merging) created(t *kubeschema.Type) celsyntax.Expr {
	if t.Identity != nil {
		return celsyntax.Literal(withoutAbsent(t, jsontree.NewArray(m.distinct()...)))
	}
	return celsyntax.Literal(withoutAbsent(t, m.field.Value))
}

func (m merging) addSteps(w *walk, at place) {
	identity := at.t.Identity
	switch {
	case identity == nil:
		m.appendLacking(w, at)
	case len(identity.Keys) == 0 || len(identity.Keys) == len(at.t.Item().Fields):
		w.add(at.write(rule.ActionDefault, m.created(at.t)))
	default:
		w.note("Where such an item is there with other values, Gatekeeper adds a second one. This rule edits the first.")
		w.add(at.write(rule.ActionSet, m.created(at.t)))
	}
}

func (m merging) appendLacking(w *walk, at place) {
	values := m.distinct()
	if len(values) < len(m.field.Items()) && !at.mustExist {
		w.add(at.write(rule.ActionDefault, m.created(at.t)))
	}
	literal := celsyntax.Literal(withoutAbsent(at.t, jsontree.NewArray(values...)))
	items, list := at.itemsToJoin(literal), computed(literal)
	if len(values) > 1 || values[0].IsCollection() {
		w.add(at.write(rule.ActionSet, celsyntax.Fill("_1 + _2.filter(_3, !(_3 in _1))", items, list, celsyntax.Ident(itemName))))
		return
	}
	at.when = append(at.when, celsyntax.Fill("!(_1 in _2)", celsyntax.Literal(values[0]), items))
	w.add(at.write(rule.ActionSet, celsyntax.Fill("_1 + _2", items, list)))
}

// created is nothing. Gatekeeper does create the way to a list that it prunes, but a rule does not.
func (pruning) created(*kubeschema.Type) celsyntax.Expr { return nil }

func (p pruning) addSteps(w *walk, at place) {
	if parent := len(w.location) - 1; parent > w.tests.present && !w.isAlwaysThere(parent) {
		w.note("Where the list is absent, Gatekeeper still creates all that leads to it. This rule does not.")
	}
	var paths []fieldpath.Path
	for _, value := range p.distinct() {
		if tests := testsFor(at.t.Item(), value); tests != nil {
			paths = append(paths, fieldpath.Path{{Tests: tests}})
		}
	}
	if len(paths) == len(p.distinct()) {
		w.add(at.remove(paths...))
		return
	}
	values := computed(celsyntax.Literal(jsontree.NewArray(p.distinct()...)))
	w.add(draft.Step{
		Each:   w.location.path().Join(fieldpath.Segment{}),
		When:   []celsyntax.Expr{celsyntax.Fill("dyn(self) in _1", values)},
		Action: rule.ActionRemove,
		Remove: []fieldpath.Path{nil},
	})
}

// testsFor returns those of a path that chooses just the items which equal a value, or nil if there is no such path.
// A path compares texts, so where the type is not known it cannot tell 1 from "1".
func testsFor(t *kubeschema.Type, value *jsontree.Node) []fieldpath.Test {
	hasOneType := t.Shape == kubeschema.String || t.Shape == kubeschema.Int
	isPlainlyText := value.Kind() == jsontree.String && !json.Valid([]byte(value.Text()))
	if value.IsScalar() && (hasOneType || isPlainlyText) {
		return []fieldpath.Test{{Value: value.Text()}}
	}
	members := value.Members()
	if !isClosed(t) || len(t.Fields) != 1 || len(members) != 1 || members[0].Value.Kind() != jsontree.String {
		return nil
	}
	return []fieldpath.Test{{Field: []string{members[0].Key}, Value: members[0].Value.Text()}}
}
