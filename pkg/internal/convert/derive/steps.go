package derive

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// batch is edits that one step makes.
type batch []edit

// stepsOf returns the steps that make some edits in an object of a kind.
func stepsOf(edits []edit, kind *kubeschema.Kind) []draft.Step {
	var steps []draft.Step
	for _, b := range batchesOf(edits, kind) {
		step := b.step(kind)
		names := b[0].containers
		switch {
		case names == nil:
			steps = append(steps, step)
		case kind.Builtin:
			step.ContainerWhen = []celsyntax.Expr{celsyntax.OneOf(celsyntax.Fill("self.name"), names)}
			steps = append(steps, step)
		default:
			// A custom kind's steps have no target, and so no filter.
			for _, name := range names {
				step.Each = slices.Clone(step.Each)
				step.Each[len(kind.TemplatePath())+2].Tests = []fieldpath.Test{{Field: []string{"name"}, Value: name}}
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// batchesOf keeps the steps for one target together, and has the targets in the order of the object.
func batchesOf(edits []edit, kind *kubeschema.Kind) []batch {
	type batchID struct {
		target int
		verb   verb
		// list is set if the step extends one, since each has a condition of its own.
		list string
	}
	targets := map[string]int{}
	batches := map[batchID]batch{}
	var ids []batchID
	for _, e := range edits {
		target := e.target()
		if kind.Builtin && kind.GroupKind != kubeschema.PodKind && isInPod(e.path(), kind) {
			target += " in the pod"
		}
		if _, isKnown := targets[target]; !isKnown {
			targets[target] = len(targets)
		}
		id := batchID{target: targets[target], verb: e.verb}
		if e.marker != nil {
			id.list = e.path().String()
		}
		if batches[id] == nil {
			ids = append(ids, id)
		}
		batches[id] = append(batches[id], e)
	}
	slices.SortStableFunc(ids, func(a, b batchID) int { return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.verb, b.verb)) })
	sorted := make([]batch, len(ids))
	for i, id := range ids {
		sorted[i] = batches[id]
	}
	return sorted
}

func isInPod(path fieldpath.Path, kind *kubeschema.Kind) bool {
	keys := path.MapKeys()
	return kind.HasPod && len(keys) > len(kind.PodPath) && slices.Equal(keys[:len(kind.PodPath)], kind.PodPath)
}

func (b batch) step(kind *kubeschema.Kind) draft.Step {
	first := b[0]
	step := draft.Step{Each: first.each}
	switch first.verb {
	case removes:
		step.Action = rule.ActionRemove
		for _, e := range b {
			path := fieldpath.Of(e.keys...)
			if e.item != nil {
				path = path.Join(*e.item)
			}
			step.Remove = append(step.Remove, path)
		}
	case appends, prepends:
		list := first.present(kind)
		operands := []celsyntax.Expr{list, computed(first.value)}
		if first.verb == prepends {
			slices.Reverse(operands)
		}
		step.Action, step.Value = rule.ActionSet, celsyntax.Nest(first.keys, celsyntax.Call(operators.Add, operands...))
		step.When = []celsyntax.Expr{celsyntax.Not(celsyntax.Call(operators.In, untyped(first.marker), list))}
	case sets:
		step.Action, step.Value = rule.ActionSet, literal(b.fragment())
	case defaultsFirst:
		step.Action, step.Value, step.Position = rule.ActionDefault, literal(b.fragment()), v1alpha1.PositionFirst
	case defaults:
		step.Action, step.Value = rule.ActionDefault, literal(b.fragment())
	}
	return step
}

func (b batch) fragment() *jsontree.Node {
	if len(b[0].keys) == 0 {
		return b[0].value // It is the new value of a scalar item.
	}
	var fragment *jsontree.Node
	for _, e := range inOnePiece(b) {
		value := e.value
		if earlier := fragment.Get(e.keys...); earlier != nil {
			value = jsontree.NewArray(slices.Concat(earlier.Items(), value.Items())...)
		}
		fragment = fragment.Put(e.keys, value)
	}
	return fragment
}

// present returns the expression for the list at a site, which is empty in an object that lacks it.
func (s site) present(kind *kubeschema.Kind) celsyntax.Expr {
	from, keys := celsyntax.Ident(celenv.Self), s.keys
	if len(s.each) == 0 {
		from = celsyntax.Ident(celenv.Object)
	}
	if len(s.each) == 0 && kind.Builtin && isInPod(s.path(), kind) {
		// The pod is always there, and draft can call it pod only if it is read without an optional.
		from, keys = celsyntax.Select(from, kind.PodPath...), keys[len(kind.PodPath):]
	}
	return celsyntax.Method(celsyntax.OptionalSelect(from, keys...), "orValue", celsyntax.List())
}

// literal returns a fragment that writes a value as it is. A map with the key $cel has to be spelt in CEL.
func literal(value *jsontree.Node) celsyntax.Expr {
	if value.Get(merge.ComputedKey) != nil {
		return untyped(value)
	}
	return collection(value, literal)
}

// computed returns a value as CEL, in which the members of a list or a map must all have one type.
func computed(value *jsontree.Node) celsyntax.Expr {
	parts := slices.Clone(value.Items())
	for _, m := range value.Members() {
		parts = append(parts, m.Value)
	}
	isUnlikeFirst := func(part *jsontree.Node) bool {
		return part.IsCollection() || part.Kind() != parts[0].Kind() || part.IsInteger() != parts[0].IsInteger()
	}
	if !slices.ContainsFunc(parts, isUnlikeFirst) {
		return celsyntax.Literal(value)
	}
	return collection(value, func(part *jsontree.Node) celsyntax.Expr { return celsyntax.Call("dyn", computed(part)) })
}

// untyped is computed for a value that must pass for one of the schema's types.
func untyped(value *jsontree.Node) celsyntax.Expr {
	if value.IsScalar() {
		return celsyntax.Literal(value)
	}
	return celsyntax.Call("dyn", computed(value))
}

func collection(value *jsontree.Node, spell func(*jsontree.Node) celsyntax.Expr) celsyntax.Expr {
	switch value.Kind() {
	case jsontree.Array:
		var items []celsyntax.Expr
		for _, item := range value.Items() {
			items = append(items, spell(item))
		}
		return celsyntax.List(items...)
	case jsontree.Object:
		var entries []celsyntax.Entry
		for _, m := range value.Members() {
			entries = append(entries, celsyntax.Entry{Key: celsyntax.String(m.Key), Value: spell(m.Value)})
		}
		return celsyntax.Map(entries...)
	default:
		return celsyntax.Literal(value)
	}
}
