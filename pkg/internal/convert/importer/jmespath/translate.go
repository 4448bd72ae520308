package jmespath

import (
	"fmt"
	"maps"
	"slices"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// MaxLength is the most bytes that one expression may have. The library's parser has no limit on depth.
const MaxLength = 4096

// byHand is the advice for what has no translation.
const byHand = "write the rule by hand, with CEL in its place"

// Scope has the variables that an expression can read. Each is worked out when it is first read.
type Scope struct {
	variables map[string]func() Value
	// Note is told where a translation differs from Kyverno on purpose.
	Note func(sentence string)
	// ComparesNumbers is called where an expression compares a number that is not a constant.
	ComparesNumbers func()
}

// With returns the scope with one more variable.
func (s Scope) With(name string, value func() Value) Scope {
	variables := map[string]func() Value{}
	maps.Copy(variables, s.variables)
	variables[name] = value
	s.variables = variables
	return s
}

// translator translates the expressions of one field. It refuses through that field, and then goes on with an absent value.
type translator struct {
	Scope
	at draft.Field
	// inserts are the values of the {{ }} that have been taken out of the text.
	inserts []Value
	// loopVariables are those of the CEL macros around the part that is being translated.
	loopVariables []celsyntax.Expr
}

func (t *translator) refuse(reason, advice string) Value {
	t.at.Refuse(reason, advice)
	return Absent()
}

// Query translates an expression that has no {{ }} around it, and may have some within. It starts at a
// value or, if that is nil, at the scope's variables.
func (s Scope) Query(at draft.Field, from *Value) Value {
	t := &translator{Scope: s, at: at}
	text := t.takeInserts(at.Text())
	if from == nil {
		return t.query(text, t.root())
	}
	return t.query(text, *from)
}

func (t *translator) root() Value {
	return Value{Type: Shaped(kubeschema.Map), Member: func(key Value) Value {
		name, _ := celsyntax.Text(key.Expr)
		if variable := t.variables[name]; variable != nil {
			return variable()
		}
		return t.refuse(fmt.Sprintf("the variable %q is not defined here, or is one that kubegraft lacks", name), "correct its name, or "+byHand)
	}}
}

func (t *translator) parse(text string) (node gojmespath.ASTNode, ok bool) {
	if len(text) > MaxLength {
		t.at.Refuse(fmt.Sprintf("an expression can have at most %d bytes", MaxLength), "split it into variables")
		return node, false
	}
	// The library panics on some text that is not JMESPath, such as a lone U+0080.
	defer func() {
		if recover() != nil {
			t.at.Malformed("this is not JMESPath")
		}
	}()
	node, err := gojmespath.NewParser().Parse(text)
	if err != nil {
		t.at.Malformed("this is not JMESPath: " + err.Error())
	}
	return node, err == nil
}

func (t *translator) query(text string, from Value) Value {
	node, ok := t.parse(text)
	if !ok {
		return Absent()
	}
	return t.eval(node, from)
}

// eval translates a node, given the value of @.
func (t *translator) eval(node gojmespath.ASTNode, current Value) Value {
	if t.at.Err() != nil {
		return Absent()
	}
	v := t.evalNode(node, current)
	if v.isTooLarge() {
		return t.refuse("the expression is too large as CEL", "split it into variables")
	}
	return v
}

// maxAlternatives is the most values that one can have as its fallbacks, as the items of a list or as the arguments of merge().
const maxAlternatives = 1000

func (v Value) isTooLarge() bool {
	var parts []celsyntax.Expr
	for next := &v; next != nil; next = next.fallback {
		parts = append(append(parts, next.Needs...), next.Expr, next.Presence, next.Optional)
	}
	parts = slices.DeleteFunc(parts, func(e celsyntax.Expr) bool { return e == nil })
	return len(v.Merged)+len(v.Items) > maxAlternatives || celsyntax.IsTooLarge(celsyntax.List(parts...))
}

func (t *translator) evalNode(node gojmespath.ASTNode, current Value) Value {
	children := node.Children
	switch node.NodeType {
	case gojmespath.ASTIdentity, gojmespath.ASTCurrentNode:
		return current
	case gojmespath.ASTLiteral:
		return t.literal(node.Value)
	case gojmespath.ASTField:
		return t.field(fmt.Sprint(node.Value), current)
	case gojmespath.ASTIndex:
		index, _ := node.Value.(int)
		return t.concrete(current).Index(index)
	case gojmespath.ASTSubexpression, gojmespath.ASTIndexExpression:
		return t.eval(children[1], t.eval(children[0], current))
	case gojmespath.ASTPipe:
		result := t.eval(children[1], t.eval(children[0], current))
		result.IsNullIfAbsent = true
		return result
	case gojmespath.ASTOrExpression:
		return t.alternative(children[0], current).or(t.alternative(children[1], current))
	case gojmespath.ASTAndExpression:
		return t.and(node, current)
	case gojmespath.ASTNotExpression, gojmespath.ASTComparator:
		return boolean(t.test(node, current))
	case gojmespath.ASTFlatten:
		return t.flatten(t.eval(children[0], current))
	case gojmespath.ASTProjection:
		return t.project(t.eval(children[0], current), nil, children[1])
	case gojmespath.ASTFilterProjection:
		return t.project(t.eval(children[0], current), &children[2], children[1])
	case gojmespath.ASTValueProjection:
		return t.project(t.values(t.eval(children[0], current)), nil, children[1])
	case gojmespath.ASTMultiSelectList:
		items := t.evalAll(children, current)
		for i := range items {
			items[i].IsNullIfAbsent = true
		}
		return List(items)
	case gojmespath.ASTMultiSelectHash:
		return t.hash(children, current)
	case gojmespath.ASTFunctionExpression:
		return t.call(fmt.Sprint(node.Value), t.evalAll(children, current))
	default:
		return t.refuse("slices and &references in JMESPath have no translation", byHand)
	}
}

func (t *translator) evalAll(nodes []gojmespath.ASTNode, current Value) []Value {
	var values []Value
	for _, node := range nodes {
		values = append(values, t.eval(node, current))
	}
	return values
}

// concrete returns a value that is used whole, or refuses it.
func (t *translator) concrete(v Value) Value {
	if !v.CheckWhole(t.at) {
		return Absent()
	}
	return v
}

// CheckExpr reports whether a value has CEL, and refuses the field if it has none.
func (v Value) CheckExpr(at draft.Field) bool {
	if v.Expr == nil {
		at.Refuse("kubegraft has only some fields of this value, and not the whole", "name the fields that are needed")
	}
	return v.Expr != nil
}

// CheckWhole is CheckExpr for a value that is searched or counted. The CEL of a list or a map needs every part, where Kyverno goes on with null.
func (v Value) CheckWhole(at draft.Field) bool {
	if v.mayHaveNull() {
		at.Refuse("a part of this list or map may be null, which has no translation", "give each part a fallback, as in name || ''")
		return false
	}
	return v.CheckExpr(at)
}

func (t *translator) literal(value any) Value {
	if text, isText := value.(string); isText {
		return t.withInserts(text)
	}
	constant, err := jsontree.FromValue(value)
	if err != nil || hasInsert(string(constant.JSON())) {
		return t.refuse("a {{ }} within a JSON literal has no translation", byHand)
	}
	return Constant(constant)
}

func (t *translator) field(name string, current Value) Value {
	// JMESPath has no such words, and takes each for a key that nothing has. So it does "", which is a quoted key and not a string.
	if name == "" || name == "null" || name == "true" || name == "false" {
		return Absent()
	}
	key := t.withInserts(name)
	entry := current.At(key.Sure())
	entry.Needs = slices.Concat(celsyntax.Conjuncts(key.IsPresent()), entry.Needs)
	return entry
}

func (t *translator) hash(pairs []gojmespath.ASTNode, current Value) Value {
	var entries []Entry
	for _, pair := range pairs {
		key := fmt.Sprint(pair.Value)
		if hasInsert(key) {
			return t.refuse("a {{ }} in the key of a JMESPath map has no translation", byHand)
		}
		value := t.eval(pair.Children[0], current)
		value.IsNullIfAbsent = true
		entries = slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Key == key })
		entries = append(entries, Entry{Key: key, Value: value})
	}
	return Map(entries)
}
