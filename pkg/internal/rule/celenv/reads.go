package celenv

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

var variables = []string{Object, OldObject, Pod, Self, Request, NamespaceObject, RuleVariables}

// Read is a part of a variable on which a result may depend. Path goes as far as the keys are
// written out, and through list items: object.spec.containers[0].image reads spec.containers[*].image.
type Read struct {
	Variable string
	Path     fieldpath.Path
}

// Uses reports whether the expression reads any part of a variable.
func (e *Expression) Uses(variable string) bool { return uses(e.Reads, variable) }

func uses(reads []Read, variable string) bool {
	return slices.ContainsFunc(reads, func(read Read) bool { return read.Variable == variable })
}

// readsOf returns the Reads of each mention of a variable. A loop's own variable that has
// the name of one of ours is taken for ours, so there may be too many, but never too few.
func readsOf(parsed *cel.Ast) []Read {
	var reads []Read
	for _, mention := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		variable := strings.TrimPrefix(mention.AsIdent(), ".")
		if !slices.Contains(variables, variable) {
			continue
		}
		for _, path := range partsRead(mention) {
			if variable == RuleVariables && len(path) == 1 && isFieldComparedWithNull(mention) {
				// To know that an object exists, its name will do. Otherwise a cache would have to keep all of it.
				path = path.Join(fieldpath.Of("metadata", "name")...)
			}
			reads = append(reads, Read{Variable: variable, Path: path})
		}
	}
	return reads
}

// isFieldComparedWithNull reports whether a mention of a is in a.b == null or a.b != null.
func isFieldComparedWithNull(mention ast.NavigableExpr) bool {
	field, _ := mention.Parent()
	around, found := field.Parent()
	if !found {
		return false
	}
	call := around.AsCall()
	isNull := func(e ast.Expr) bool { return e.AsLiteral() == types.NullValue }
	isComparison := call.FunctionName() == operators.Equals || call.FunctionName() == operators.NotEquals
	return isComparison && slices.ContainsFunc(call.Args(), isNull)
}

// throughVariables adds, to an expression's own reads, those of each of the rule's variables that it reads.
func throughVariables(own []Read, last *Declaration) []Read {
	var reads []Read
	seen := map[string]bool{}
	add := func(more ...Read) {
		for _, read := range more {
			// Repeats would double with each variable that reads the one before it twice.
			if id := read.Variable + " " + read.Path.String(); !seen[id] {
				seen[id] = true
				reads = append(reads, read)
			}
		}
	}
	for _, read := range own {
		if read.Variable != RuleVariables {
			add(read)
			continue
		}
		for _, d := range last.all() {
			switch {
			case len(read.Path) == 0 || read.Path[0].Items():
				add(Read{Variable: RuleVariables, Path: fieldpath.Of(d.Name)})
			case read.Path[0].Key == d.Name:
				add(read)
			default:
				continue
			}
			if d.Expression != nil {
				add(d.Expression.Reads...)
			}
		}
	}
	return reads
}

// partsRead returns the paths, below a value, that the expression around it depends on.
func partsRead(value ast.NavigableExpr) []fieldpath.Path {
	whole := []fieldpath.Path{{}}
	parent, hasParent := value.Parent()
	if !hasParent {
		return whole
	}
	operand, key := Selection(parent)
	isSelectedFrom := operand != nil && operand.ID() == value.ID()
	switch {
	case isSelectedFrom && key != "":
		return below(fieldpath.Segment{Key: key}, partsRead(parent))
	case isSelectedFrom && isNumberedItem(parent):
		return below(fieldpath.Segment{}, partsRead(parent))
	case passesItemsOn(parent):
		return partsRead(parent)
	case parent.Kind() == ast.ComprehensionKind && parent.AsComprehension().IterRange().ID() == value.ID():
		if parts := partsReadOfItems(parent); parts != nil {
			return below(fieldpath.Segment{}, parts)
		}
	}
	return whole
}

func below(segment fieldpath.Segment, paths []fieldpath.Path) []fieldpath.Path {
	for i, path := range paths {
		paths[i] = fieldpath.Path{segment}.Join(path...)
	}
	return paths
}

func isNumberedItem(selection ast.Expr) bool {
	args := selection.AsCall().Args()
	if len(args) != 2 {
		return false
	}
	_, isNumber := args[1].AsLiteral().(types.Int)
	return isNumber
}

// passesItemsOn reports whether an expression is a + b or a.orValue([]).
func passesItemsOn(e ast.Expr) bool {
	call := e.AsCall()
	if call.FunctionName() == "orValue" && len(call.Args()) == 1 {
		fallback := call.Args()[0]
		return fallback.Kind() == ast.ListKind && fallback.AsList().Size() == 0
	}
	return call.FunctionName() == operators.Add
}

// partsReadOfItems returns what a loop reads of each item. It returns nil for a loop
// with two variables, which may be over a map, and then sees the map's values too.
func partsReadOfItems(loop ast.NavigableExpr) []fieldpath.Path {
	if loop.AsComprehension().HasIterVar2() {
		return nil
	}
	var parts []fieldpath.Path
	for _, child := range loop.Children() {
		// The loop's own list is outside its scope, as in c.env.exists(c, …).
		if child.ID() == loop.AsComprehension().IterRange().ID() {
			continue
		}
		for _, mention := range mentionsOf(loop.AsComprehension().IterVar(), child) {
			parts = append(parts, partsRead(mention)...)
		}
	}
	return parts
}

// mentionsOf returns the uses of a variable, without those of an inner loop's variable that has the same name.
func mentionsOf(name string, e ast.NavigableExpr) []ast.NavigableExpr {
	if e.Kind() == ast.IdentKind && e.AsIdent() == name {
		return []ast.NavigableExpr{e}
	}
	isHidden := e.Kind() == ast.ComprehensionKind && e.AsComprehension().IterVar() == name
	var mentions []ast.NavigableExpr
	for _, child := range e.Children() {
		if !isHidden || child.ID() == e.AsComprehension().IterRange().ID() {
			mentions = append(mentions, mentionsOf(name, child)...)
		}
	}
	return mentions
}

// Selection takes apart a.b, a.?b, a[b] and a[?b]. The key is "" unless it is literal
// text, and the operand is nil if the expression is none of those.
func Selection(e ast.Expr) (operand ast.Expr, key string) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName()
	}
	call := e.AsCall()
	switch call.FunctionName() {
	case operators.OptSelect, operators.Index, operators.OptIndex:
		text, _ := call.Args()[1].AsLiteral().(types.String)
		return call.Args()[0], string(text)
	default:
		return nil, ""
	}
}
