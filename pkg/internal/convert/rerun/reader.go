package rerun

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// reader goes through one rule's expressions, and leaves a hint for each test at the places that it tests.
type reader struct {
	*world
	rule *rule.Rule
	plan *rule.Plan
	// variables has those that have been read. Reading one anew for each use could take exponential time.
	variables map[aimedVariable]facts
}

type aimedVariable struct {
	name string
	aim  aim
}

// facts say where the value of an expression may come from. They need not be exact: at
// worst a wrong one wastes a trial, since only the engine says what happens to an object.
type facts struct {
	places    []*place
	constants []*jsontree.Node
	// items are those of a list that the expression builds, and keys those of a map. The map's values are its items.
	items, keys *facts
	// isSize is set if the value is the size of the places.
	isSize bool
	// before and after are the text to put around a constant, if the value is only a part of the places.
	before, after string
}

// mostFacts keeps the work for one expression in proportion to its length.
const mostFacts = 64

func (f facts) or(other facts) facts {
	f.places = union(f.places, other.places)
	f.constants = union(f.constants, other.constants)
	f.items = eitherOf(f.items, other.items)
	f.keys = eitherOf(f.keys, other.keys)
	return f
}

func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, member := range b {
		if len(a) < mostFacts && !slices.Contains(a, member) {
			a = append(a, member)
		}
	}
	return a
}

func eitherOf(a, b *facts) *facts {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	default:
		return new(a.or(*b))
	}
}

// step returns the facts of a part of the value.
func (f facts) step(part func(*place) *place, built *facts) facts {
	var result facts
	for _, p := range f.places {
		result.places = append(result.places, part(p))
	}
	if built != nil {
		result = result.or(*built)
	}
	return result
}

func (f facts) field(key string) facts {
	return f.step(func(p *place) *place { return p.field(key) }, f.items)
}

// each is what a loop with one variable sees.
func (f facts) each() facts {
	if f.keys != nil {
		return f.step((*place).items, f.keys)
	}
	return f.step((*place).items, f.items)
}

func (f facts) values() facts { return f.step((*place).values, f.items) }

func (f facts) want(h hint) {
	for _, p := range f.places {
		p.want(h)
	}
}

func of(places ...*place) facts { return facts{places: places} }

// scope has the facts of self, and of the variables of loops.
type scope map[string]facts

func (s scope) with(name string, f facts) scope {
	inner := maps.Clone(s)
	inner[name] = f
	return inner
}

// condition takes an expression that may be nil, and the places that self stands for.
func (r *reader) condition(e *celenv.Expression, selves []*place) {
	if e != nil {
		r.test(e.Checked.NativeRep().Expr(), scope{celenv.Self: of(selves...)}, pass)
	}
}

func (r *reader) value(e *celenv.Expression, selves []*place) {
	value := r.read(e.Checked.NativeRep().Expr(), scope{celenv.Self: of(selves...)}, either)
	value.want(hint{aim: pass})
}

// test reads an expression that is true or false.
func (r *reader) test(e ast.Expr, s scope, a aim) {
	for _, p := range r.read(e, s, a).places {
		p.wantOneOf(a, jsontree.NewBool(true))
	}
}

// read takes the aim that counts if the expression turns out to be a test.
func (r *reader) read(e ast.Expr, s scope, a aim) facts {
	if operand, key := celenv.Selection(e); operand != nil {
		return r.selection(e, operand, key, s, a)
	}
	switch e.Kind() {
	case ast.LiteralKind:
		return literal(e)
	case ast.IdentKind:
		return r.identifier(e.AsIdent(), s)
	case ast.ListKind:
		var items facts
		for _, item := range e.AsList().Elements() {
			items = items.or(r.read(item, s, either))
		}
		return facts{items: &items}
	case ast.MapKind:
		var keys, values facts
		for _, entry := range e.AsMap().Entries() {
			keys = keys.or(r.read(entry.AsMapEntry().Key(), s, either))
			values = values.or(r.read(entry.AsMapEntry().Value(), s, either))
		}
		values.want(hint{aim: pass})
		return facts{keys: &facts{places: keys.places, constants: keys.constants}, items: &values}
	case ast.ComprehensionKind:
		return r.loop(e.AsComprehension(), s, a)
	case ast.CallKind:
		return r.call(e.AsCall(), s, a)
	default:
		return facts{}
	}
}

func literal(e ast.Expr) facts {
	switch value := e.AsLiteral().(type) {
	case types.Null:
		return facts{constants: []*jsontree.Node{jsontree.NewNull()}}
	case types.String, types.Bool, types.Int, types.Uint, types.Double:
		if constant, err := jsontree.FromValue(value.Value()); err == nil {
			return facts{constants: []*jsontree.Node{constant}}
		}
	}
	return facts{}
}

func (r *reader) identifier(name string, s scope) facts {
	if bound, isBound := s[name]; isBound {
		return bound
	}
	switch name {
	case celenv.Object:
		return of(r.object)
	case celenv.Pod:
		return of(r.object.follow(r.plan.Kind.TemplatePath()))
	case celenv.OldObject:
		return of(r.oldObject)
	case celenv.Request:
		return of(r.request)
	case celenv.NamespaceObject:
		return of(r.namespace)
	default:
		return facts{}
	}
}

// selection reads a.b, a[b], their optional forms, and has(a.b).
func (r *reader) selection(e, operand ast.Expr, key string, s scope, a aim) facts {
	if operand.AsIdent() == celenv.RuleVariables {
		return r.variable(key, a)
	}
	holder := r.read(operand, s, either)
	if key == "" {
		return r.computedSelection(holder, r.read(e.AsCall().Args()[1], s, either))
	}
	field := holder.field(key)
	switch {
	case e.Kind() == ast.SelectKind && e.AsSelect().IsTestOnly():
		field.want(hint{aim: a})
		return facts{}
	case !isOptional(e):
		field.want(hint{aim: pass, isNeeded: true})
	}
	return field
}

func (r *reader) computedSelection(holder, index facts) facts {
	if len(index.constants) > 0 && index.constants[0].Kind() == jsontree.Number {
		holder.want(hint{aim: pass, isNeeded: true})
		return holder.each()
	}
	selected := holder.values()
	for _, constant := range index.constants {
		selected = selected.or(holder.field(constant.Text()))
	}
	noteEquality(holder.each(), index, pass)
	return selected
}

func (r *reader) variable(name string, a aim) facts {
	id := aimedVariable{name, a}
	if known, isKnown := r.variables[id]; isKnown {
		return known
	}
	r.variables[id] = facts{}
	i := slices.IndexFunc(r.plan.Variables, func(d *celenv.Declaration) bool { return d.Name == name })
	if i < 0 {
		return facts{}
	}
	var value facts
	if e := r.plan.Variables[i].Expression; e != nil {
		value = r.read(e.Checked.NativeRep().Expr(), scope{}, a)
	}
	if lookup := r.rule.Lookup(name); lookup != nil {
		value.want(hint{aim: pass})
		value = of(r.lookup(lookup.Kind))
	}
	r.variables[id] = value
	return value
}

// loop reads any macro, cel.bind included.
func (r *reader) loop(loop ast.ComprehensionExpr, s scope, a aim) facts {
	over := r.read(loop.IterRange(), s, either)
	over.want(hint{aim: pass})
	result := r.read(loop.AccuInit(), s, either)
	inner := s.with(loop.AccuVar(), result).with(loop.IterVar(), over.each())
	if loop.HasIterVar2() {
		inner[loop.IterVar2()] = over.values()
		if over.keys == nil && !slices.ContainsFunc(over.places, (*place).isMap) {
			inner[loop.IterVar()] = facts{}
		}
	}
	result = result.or(r.read(loop.LoopStep(), inner, a))
	return r.read(loop.Result(), s.with(loop.AccuVar(), result), a)
}
