package jmespath

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func changeCase(method string) func(*translator, []Value) Value {
	return func(t *translator, args []Value) Value {
		if args[0].IsFreeText {
			t.Note("Only ASCII letters change their case here, and all letters do in Kyverno.")
		}
		return Text(celsyntax.Fold(celsyntax.Method(args[0].Expr, method)))
	}
}

func (t *translator) equalFold(args []Value) Value {
	toLower := changeCase("lowerAscii")
	return boolean(celsyntax.Equals(toLower(t, args[:1]).Expr, toLower(t, args[1:]).Expr))
}

// toBoolean needs its text to be true or false. Kyverno fails on any other.
func (t *translator) toBoolean(args []Value) Value {
	text := celsyntax.Fold(celsyntax.Method(args[0].Expr, "lowerAscii"))
	result := boolean(celsyntax.Equals(text, celsyntax.String("true")))
	result.Needs = []celsyntax.Expr{celsyntax.OneOf(text, []string{"true", "false"})}
	return result
}

// truncate takes a negative length for 0, as Kyverno does.
func (t *translator) truncate(args []Value) Value {
	length := celsyntax.Fold(celsyntax.Fill("math.greatest(_1, 0)", args[1].Expr))
	return Text(celsyntax.Fold(celsyntax.Fill("_1.substring(0, math.least(size(_1), _2))", args[0].Expr, length)))
}

func (t *translator) split(args []Value) Value {
	parts := Of(celsyntax.Fold(celsyntax.Fill("_1.split(_2)", args[0].Expr, args[1].Expr)), listOf(Shaped(kubeschema.String)))
	// Only the empty separator can give no part at all.
	separator, _ := celsyntax.Text(args[1].Expr)
	parts.IsNeverEmpty = separator != ""
	return parts
}

func (t *translator) patternMatch(args []Value) Value {
	pattern, ok := celsyntax.Text(args[0].Expr)
	if !ok {
		return t.refuse("pattern_match() has a translation only for a constant pattern", byHand)
	}
	return boolean(celsyntax.Glob(args[1].Expr, pattern))
}

// group matches a reference to a group in the replacement of Go's regexp package, or $$.
var group = compileOnce(`\$(\$|\w+|\{\w+\})`)

// replaceMatches translates regex_replace_all(pattern, text, replacement). CEL writes \1 where Go writes $1.
func replaceMatches(isLiteral bool) func(*translator, []Value) Value {
	return func(t *translator, args []Value) Value {
		source, isConstant := celsyntax.Text(args[0].Expr)
		pattern, err := regexp.Compile(source)
		if !isConstant || err != nil {
			return t.refuse("a regular expression must be a constant that Go accepts", "correct it, or "+byHand)
		}
		var parts []celsyntax.Expr
		for _, part := range celsyntax.Operands(operators.Add, args[2].Expr) {
			if text, ok := celsyntax.Text(part); ok {
				parts = append(parts, celsyntax.String(t.replacement(text, pattern, isLiteral)))
			} else if args[2].IsFreeText {
				parts = append(parts, celsyntax.Fill(`_1.replace('\\', '\\\\')`, part))
			} else {
				parts = append(parts, part)
			}
		}
		return Text(celsyntax.Fold(celsyntax.Fill("regex.replace(_1, _2, _3)", args[1].Expr, args[0].Expr, celsyntax.Concat(parts...))))
	}
}

func (t *translator) replacement(text string, pattern *regexp.Regexp, isLiteral bool) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	if isLiteral {
		return text
	}
	return group().ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found[1:], "{}")
		number, err := strconv.Atoi(name)
		if err != nil {
			number = slices.Index(pattern.SubexpNames(), name)
		}
		switch {
		case name == "$":
			return name
		case number < 0 || number > pattern.NumSubexp():
			return "" // Go puts nothing in the place of a group that the pattern lacks.
		case number > 9:
			t.refuse("CEL can refer to only nine groups of a regular expression", "make the others (?:...)")
		}
		return `\` + strconv.Itoa(number)
	})
}
