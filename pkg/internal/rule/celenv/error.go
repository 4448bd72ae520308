package celenv

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
)

// Error is the failure of an expression on an object. Its text may quote the object.
type Error struct {
	expression *Expression
	cause      error
}

func (e *Error) Error() string { return e.describe(e.cause.Error()) }
func (e *Error) Unwrap() error { return e.cause }

// Redacted says as much of the error as can be said without quoting the object.
func (e *Error) Redacted() string {
	message := e.cause.Error()
	if _, mayQuote := errors.AsType[libraryError](e.cause); !mayQuote {
		return e.describe(message)
	}
	// A missing key is safe to name if the expression has it, since it is then the rule's text.
	if key, ok := strings.CutPrefix(message, noSuchKey+": "); ok && e.expression.names(key) {
		return e.describe(message)
	}
	for _, opening := range knownOpenings {
		if strings.HasPrefix(message, opening) {
			return e.describe(opening)
		}
	}
	return e.describe("a function cannot use its argument")
}

func (e *Error) describe(message string) string {
	// The message may become a warning, which must be short. The cause matters more than
	// the expression, so that is what is cut.
	const most = 60
	source := []rune(strings.Join(strings.Fields(e.expression.Source), " "))
	if len(source) > most {
		source = append(source[:most], '…')
	}
	var cure string
	if strings.HasPrefix(message, noSuchKey) {
		cure = "; test for it with has(), or read it with .?"
	}
	return fmt.Sprintf("%s, in `%s`%s", message, string(source), cure)
}

// libraryError comes from CEL or one of its functions, which quote their arguments freely.
type libraryError struct{ error }

const noSuchKey = "no such key"

// knownOpenings start the common messages of CEL and its functions. Whatever
// follows may be the object's, and so may any part of a message that is not listed.
var knownOpenings = []string{
	noSuchKey, "no such overload", "index out of bounds", "index out of range", "type conversion error",
	"division by zero", "modulus by zero", "integer overflow", "optional.none() dereference",
	"error parsing regexp", "quantities must match the regular expression", notAnImage,
	notJSON, notYAML, "illegal base64 data", "invalid UTF-8", "cannot slice", "invalid replacement string",
	"list elements must be comparable", "list elements must have the same type",
	"regular expression has more than one capturing group", "replacement string references group",
}

// names reports whether the expression has a field or a string that is exactly text.
func (e *Expression) names(text string) bool {
	everything := ast.MatchDescendants(ast.NavigateAST(e.Checked.NativeRep()), ast.AllMatcher())
	return slices.ContainsFunc(everything, func(node ast.NavigableExpr) bool {
		if node.Kind() == ast.SelectKind {
			return node.AsSelect().FieldName() == text
		}
		return node.Kind() == ast.LiteralKind && node.AsLiteral() == types.String(text)
	})
}
