package celsyntax

import (
	"context"
	"strconv"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// String returns a string literal.
func String(text string) Expr { return nodes().NewLiteral(0, types.String(text)) }

// Bool returns true or false.
func Bool(value bool) Expr { return nodes().NewLiteral(0, types.Bool(value)) }

// Int returns an integer literal.
func Int(value int64) Expr { return nodes().NewLiteral(0, types.Int(value)) }

// List returns a list literal.
func List(items ...Expr) Expr { return nodes().NewList(0, items, nil) }

// Strings returns a list of string literals.
func Strings(texts []string) Expr {
	items := make([]Expr, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(items...)
}

// Entry is one entry of a map literal.
type Entry struct {
	Key, Value Expr
	// Optional is set for {?key: value}.
	Optional bool
}

// Map returns a map literal.
func Map(entries ...Entry) Expr {
	made := make([]ast.EntryExpr, len(entries))
	for i, entry := range entries {
		made[i] = nodes().NewMapEntry(0, entry.Key, entry.Value, entry.Optional)
	}
	return nodes().NewMap(0, made)
}

// Entries returns those of a map literal, and none for any other expression.
func Entries(e Expr) []Entry {
	var entries []Entry
	for _, entry := range e.AsMap().Entries() {
		entry := entry.AsMapEntry()
		entries = append(entries, Entry{Key: entry.Key(), Value: entry.Value(), Optional: entry.IsOptional()})
	}
	return entries
}

// Nest returns maps within maps, which have the value at the end of keys.
func Nest(keys []string, value Expr) Expr {
	if len(keys) == 0 {
		return value
	}
	return Map(Entry{Key: String(keys[0]), Value: Nest(keys[1:], value)})
}

// Text returns the text of a string literal.
func Text(e Expr) (text string, ok bool) {
	literal, ok := e.AsLiteral().(types.String)
	return string(literal), ok
}

// Literal returns the expression that spells a JSON value.
func Literal(value *jsontree.Node) Expr {
	switch value.Kind() {
	case jsontree.Bool:
		return Bool(value.Text() == "true")
	case jsontree.Number:
		if integer, err := strconv.ParseInt(value.Text(), 10, 64); err == nil {
			return Int(integer)
		}
		float, _ := strconv.ParseFloat(value.Text(), 64)
		return nodes().NewLiteral(0, types.Double(float))
	case jsontree.String:
		return String(value.Text())
	case jsontree.Array:
		var items []Expr
		for _, item := range value.Items() {
			items = append(items, Literal(item))
		}
		return List(items...)
	case jsontree.Object:
		var entries []Entry
		for _, member := range value.Members() {
			entries = append(entries, Entry{Key: String(member.Key), Value: Literal(member.Value)})
		}
		return Map(entries...)
	default:
		return nodes().NewLiteral(0, types.NullValue)
	}
}

// Constant returns the JSON value that an expression spells out, or nil if it computes anything.
func Constant(e Expr) *jsontree.Node {
	switch e.Kind() {
	case ast.LiteralKind:
		return scalarOf(e)
	case ast.ListKind:
		items := make([]*jsontree.Node, e.AsList().Size())
		for i, item := range e.AsList().Elements() {
			items[i] = Constant(item)
			if items[i] == nil {
				return nil
			}
		}
		return jsontree.NewArray(items...)
	case ast.MapKind:
		if !HasPlainKeys(e) {
			return nil
		}
		var members []jsontree.Member
		for _, entry := range Entries(e) {
			key, _ := Text(entry.Key)
			value := Constant(entry.Value)
			if value == nil {
				return nil
			}
			members = append(members, jsontree.Member{Key: key, Value: value})
		}
		return jsontree.NewObject(members...)
	default:
		return nil
	}
}

// HasPlainKeys reports whether an expression is a map literal whose keys are distinct string literals.
func HasPlainKeys(e Expr) bool {
	seen := map[string]bool{}
	for _, entry := range Entries(e) {
		key, isText := Text(entry.Key)
		if !isText || seen[key] {
			return false
		}
		seen[key] = true
	}
	return e.Kind() == ast.MapKind
}

func scalarOf(e Expr) *jsontree.Node {
	switch literal := e.AsLiteral().(type) {
	case types.String:
		return jsontree.NewString(string(literal))
	case types.Bool:
		return jsontree.NewBool(bool(literal))
	case types.Int:
		return jsontree.NewInt(int64(literal))
	case types.Uint, types.Double:
		number, _ := jsontree.FromValue(literal.Value())
		return number
	case types.Null:
		return jsontree.NewNull()
	default:
		return nil
	}
}

// Fold returns the value of an expression that reads no variable and asks no registry, as a
// literal. Any other expression, and one that fails, is returned as it is.
func Fold(e Expr) Expr {
	if Constant(e) != nil || UsesAny(e, celenv.Object, celenv.OldObject, celenv.Pod, celenv.Self, celenv.Request, celenv.NamespaceObject, celenv.RuleVariables) {
		return e
	}
	compiled, err := celenv.CompileVariable(Format(e), celenv.Scope{})
	if err != nil || compiled.AsksRegistries || compiled.IsOptional() || celenv.IsQuantity(compiled.ResultType()) {
		return e
	}
	evaluator := celenv.Evaluator{Budget: &celenv.Budget{}}
	value, err := evaluator.Value(context.Background(), compiled, nil)
	if err != nil {
		return e
	}
	return Literal(value)
}

// Concat returns strings joined with +. Neighbouring literals become one.
func Concat(parts ...Expr) Expr {
	var joined []Expr
	for _, whole := range parts {
		for _, part := range Operands(operators.Add, whole) {
			text, isText := Text(part)
			if isText && text == "" {
				continue
			}
			if last := len(joined) - 1; isText && last >= 0 {
				if before, ok := Text(joined[last]); ok {
					joined[last] = String(before + text)
					continue
				}
			}
			joined = append(joined, part)
		}
	}
	return chain(operators.Add, joined, String(""))
}
