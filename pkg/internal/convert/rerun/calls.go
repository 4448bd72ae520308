package rerun

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

func isOptional(selection ast.Expr) bool {
	name := selection.AsCall().FunctionName()
	return name == operators.OptSelect || name == operators.OptIndex
}

func (r *reader) call(call ast.CallExpr, s scope, a aim) facts {
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = slices.Concat([]ast.Expr{call.Target()}, operands)
	}
	name := call.FunctionName()
	switch name {
	case operators.LogicalNot:
		r.test(operands[0], s, -a)
		return facts{}
	case operators.LogicalAnd, operators.LogicalOr:
		for _, operand := range operands {
			r.test(operand, s, a)
		}
		return facts{}
	case operators.Conditional:
		r.test(operands[0], s, either)
		return r.read(operands[1], s, a).or(r.read(operands[2], s, a))
	}

	// There are always two, so that no case below need count them.
	args := make([]facts, max(2, len(operands)))
	for i, operand := range operands {
		args[i] = r.read(operand, s, either)
	}
	if noteTest(name, args[0], args[1], a) {
		return facts{}
	}
	if strings.HasPrefix(name, celenv.OwnFunctions) {
		return r.imageCall(name, args[0], args[1])
	}
	return computed(name, args)
}

// noteTest reports whether a function is one that tests its arguments.
func noteTest(name string, first, second facts, a aim) bool {
	switch name {
	case operators.Equals:
		noteEquality(first, second, a)
	case operators.NotEquals:
		noteEquality(first, second, -a)
	case operators.In:
		noteMembership(first, second, a)
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals, "isLessThan", "isGreaterThan", "compareTo":
		noteBounds(first, second.constants)
		noteBounds(second, first.constants)
	case "hasValue":
		first.want(hint{aim: a})
	case "startsWith":
		notePart(first, second.constants, a, func(d *dice, part string) string { return part + d.around() })
	case "endsWith":
		notePart(first, second.constants, a, func(d *dice, part string) string { return d.around() + part })
	case "contains":
		notePart(first, second.constants, a, anywhere)
	case "matches":
		notePatterns(first, second.constants, a)
	case "sets.contains", "sets.intersects", "sets.equivalent":
		noteEquality(first.each(), second.each(), a)
	default:
		return false
	}
	return true
}

// computed returns the facts of any other function's result.
func computed(name string, args []facts) facts {
	first, second := args[0], args[1]
	switch name {
	case "orValue":
		// The fallback shows the type of a value that no schema describes.
		noteEquality(first, second, either)
		return first.or(facts{places: second.places, items: second.items})
	case "size":
		return facts{places: first.places, isSize: true}
	case "int", "uint", "double":
		return readAs(first, asNumber)
	case "quantity", "isQuantity":
		return readAs(first, asQuantity)
	case "bool":
		return readAs(first, asBool)
	case "json.unmarshal", "yaml.parse":
		return first.step((*place).contents, nil)
	case operators.Add:
		return sum(first, second)
	case operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		return readAs(of(first.or(second).places...), asNumber)
	case "find", "findAll", "regex.extract", "regex.extractAll", "regex.replace":
		notePatterns(first, second.constants, either)
		return of(first.places...)
	case "split":
		notePart(first, second.constants, either, anywhere)
		return facts{items: new(of(first.places...))}
	case "join":
		return of(first.each().places...)
	case "replace", "indexOf", "lastIndexOf":
		notePart(first, second.constants, either, anywhere)
		return of(first.places...)
	case "first", "last", "min", "max", "sum":
		return first.each()
	case "or", "math.@max", "math.@min":
		noteBounds(first, second.constants)
		return first.or(second)
	default:
		return first
	}
}

func readAs(value facts, r reading) facts {
	for _, p := range value.places {
		p.isRead = true
		if !value.isSize {
			p.reading = r
		}
	}
	return value
}

// sum returns the facts of two lists, two numbers or two strings that are added.
func sum(first, second facts) facts {
	both := first.or(second)
	if both.items != nil {
		noteEquality(first.each(), second.each(), either)
		return both
	}
	if len(both.constants) == 0 {
		return both
	}
	if both.constants[0].Kind() == jsontree.Number {
		return readAs(of(both.places...), asNumber)
	}
	// Only a value that the rules write is likely to have their own text in it. Any
	// other would be nonsense, such as a looked-up registry whose name is a slash.
	written := slices.DeleteFunc(slices.Clone(both.places), func(p *place) bool { return !p.isWritten })
	notePart(of(written...), both.constants, either, anywhere)
	return facts{places: both.places, constants: []*jsontree.Node{jsontree.NewString(first.likelyText() + second.likelyText())}}
}

// likelyText returns a text that the value has in many trials.
func (f facts) likelyText() string {
	switch {
	case len(f.constants) > 0:
		return f.constants[0].Text()
	case len(f.places) > 0 && f.places[0].isOutside:
		return hosts[0]
	default:
		return words[0]
	}
}

// imageCall returns facts by which a constant that is compared with a part of an image becomes a whole image.
func (r *reader) imageCall(name string, image, prefix facts) facts {
	image = readAs(of(image.places...), asImage)
	switch strings.TrimPrefix(name, celenv.OwnFunctions) {
	case "isValid":
		return facts{}
	case "labels", "annotations":
		return of(r.imageValues)
	case "registry":
		image.after = "/" + words[0] + ":1.2"
	case "tag":
		image.before = words[0] + ":"
	case "digest":
		image.before = words[0] + ":1.2@"
	case "withRegistry", "mirror":
		notePart(image, prefix.constants, either, func(_ *dice, part string) string { return part + "/" + words[0] })
	}
	return image
}

func noteEquality(first, second facts, a aim) {
	noteConstants(first, second.constants, a)
	noteConstants(second, first.constants, a)
	if first.items != nil || second.items != nil {
		noteConstants(first.each(), second.each().constants, a)
		noteConstants(second.each(), first.each().constants, a)
	}
}

func noteConstants(value facts, constants []*jsontree.Node, a aim) {
	switch {
	case len(constants) == 0:
		for _, p := range value.places {
			p.isRead = true
		}
	case value.isSize:
		noteBounds(value, constants)
	case constants[0].IsNull():
		value.want(hint{aim: -a})
	default:
		value.want(hint{aim: a, sample: func(d *dice) *jsontree.Node {
			constant := pick(d, constants)
			if value.before == "" && value.after == "" {
				return constant
			}
			return jsontree.NewString(value.before + constant.Text() + value.after)
		}})
	}
}

// noteMembership takes the two sides of "in".
func noteMembership(member, collection facts, a aim) {
	var others []*place
	for _, p := range collection.places {
		if !p.isMap() || len(member.constants) == 0 {
			others = append(others, p)
			continue
		}
		for _, key := range member.constants {
			p.field(key.Text()).want(hint{aim: a})
		}
	}
	collection.places = others
	noteEquality(member, collection.each(), a)
}

// noteBounds suggests the values on both sides of each bound.
func noteBounds(value facts, bounds []*jsontree.Node) {
	for _, p := range value.places {
		p.isRead = true
		for _, bound := range bounds {
			number, err := strconv.ParseInt(bound.Text(), 10, 32)
			switch {
			case err != nil:
				p.wantOneOf(either, bound)
			case value.isSize:
				p.lengths = append(p.lengths, int(number))
			default:
				p.wantOneOf(either, jsontree.NewInt(number-1), jsontree.NewInt(number), jsontree.NewInt(number+1), jsontree.NewInt(number*3))
			}
		}
	}
}

func anywhere(d *dice, part string) string { return d.around() + part + d.around() }

// notePart notes a test that a text passes if it has one of some parts, placed as within places them.
func notePart(text facts, parts []*jsontree.Node, a aim, within func(d *dice, part string) string) {
	if len(parts) == 0 {
		return
	}
	sample := func(d *dice) *jsontree.Node {
		return jsontree.NewString(text.before + within(d, pick(d, parts).Text()) + text.after)
	}
	for _, p := range text.places {
		if p.t.Shape != kubeschema.List {
			p.want(hint{aim: a, sample: sample, isPart: true})
		}
	}
}

func notePatterns(text facts, patterns []*jsontree.Node, a aim) {
	for _, pattern := range patterns {
		source := pattern.Text()
		re, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			continue
		}
		notePart(text, []*jsontree.Node{pattern}, a, func(d *dice, _ string) string {
			var match strings.Builder
			if !strings.HasPrefix(source, "^") {
				match.WriteString(d.around())
			}
			d.writeMatch(&match, re)
			if !strings.HasSuffix(source, "$") {
				match.WriteString(d.around())
			}
			return match.String()
		})
	}
}
