package clusterpolicy

import (
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// patternTest translates a scalar pattern, which has alternatives between | and within those tests between &. Kyverno takes both sides as text.
func (p *patch) patternTest(at draft.Field, value, expected jmespath.Value) celsyntax.Expr {
	if expected.Expr == nil || expected.Type.Shape.IsCollection() {
		at.Refuse("this condition is not a scalar", "make it a precondition")
		return celsyntax.Bool(false)
	}
	if expected.Constant() == nil {
		if expected.IsFreeText {
			p.note(noteAsText)
		}
		return celsyntax.Equals(asString(value), asString(expected))
	}
	pattern := expected.Constant().Text()
	if value.Type.Shape.IsCollection() {
		return celsyntax.Bool(false)
	}
	if pattern == "*" {
		return celsyntax.Bool(true)
	}
	var alternatives []celsyntax.Expr
	var globs []string
	for alternative := range strings.SplitSeq(pattern, "|") {
		alternative = strings.TrimSpace(alternative)
		if value.Type.Shape == kubeschema.String && isPlainGlob(alternative) {
			globs = append(globs, alternative)
			continue
		}
		var tests []celsyntax.Expr
		for term := range strings.SplitSeq(alternative, "&") {
			tests = append(tests, termTest(at, value, strings.TrimSpace(term)))
		}
		alternatives = append(alternatives, celsyntax.And(tests...))
	}
	return celsyntax.Or(celsyntax.Glob(value.Expr, globs...), celsyntax.Or(alternatives...))
}

// isPlainGlob reports whether Kyverno matches a pattern as text. "?*" is left to termTest, which knows the fields that are never empty.
func isPlainGlob(pattern string) bool {
	if strings.ContainsAny(pattern, "&!<>") || pattern == "?*" {
		return false
	}
	return !isQuantity(pattern) && !isDuration(pattern) && !numberRange().MatchString(pattern)
}

// termTest translates one test of a pattern, such as "!a*" or ">=2".
func termTest(at draft.Field, value jmespath.Value, term string) celsyntax.Expr {
	if rest, isNegated := strings.CutPrefix(term, "!"); isNegated && !strings.ContainsAny(rest, "!<>") {
		return celsyntax.Not(termTest(at, value, strings.TrimSpace(rest)))
	}
	operator := operators.Equals
	for _, spelling := range []string{">=", "<=", ">", "<"} {
		if rest, ok := strings.CutPrefix(term, spelling); ok {
			operator, _ = operators.Find(spelling)
			term = strings.TrimSpace(rest)
			break
		}
	}
	integer, notInteger := strconv.ParseInt(term, 10, 64)
	switch shape := value.Type.Shape; {
	case numberRange().MatchString(term) || isDuration(term) && shape != kubeschema.Quantity:
		at.Refuse("Kyverno takes "+term+" for a range or a duration", byHand+", with a condition in CEL")
		return celsyntax.Bool(false)
	case shape == kubeschema.Int && notInteger == nil:
		return celsyntax.Fold(celsyntax.Call(operator, value.Expr, celsyntax.Int(integer)))
	case isQuantity(term) && shape != kubeschema.Bool:
		return compareQuantities(operator, value, jmespath.Constant(jsontree.NewString(term)))
	case operator != operators.Equals:
		return celsyntax.Bool(false)
	case shape == kubeschema.Bool && (term == "true" || term == "false"):
		return jmespath.Equal(value, jmespath.Constant(jsontree.NewBool(term == "true")))
	case term == "?*" && (value.IsNeverEmpty || shape != kubeschema.String && shape != kubeschema.Any):
		return celsyntax.Bool(true)
	default:
		return celsyntax.Glob(asString(value), term)
	}
}
