package jmespath

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// function is one of JMESPath's or Kyverno's.
type function struct {
	parameters []kubeschema.Shape
	// template is the CEL of a function that has a plain equal, and result its type.
	template string
	result   *kubeschema.Type
	// translate is for any other function. Its arguments are present.
	translate func(t *translator, args []Value) Value
}

// functionNamed returns false for a function that has no translation.
func functionNamed(name string) (f function, ok bool) {
	const text, number, list, anything = kubeschema.String, kubeschema.Int, kubeschema.List, kubeschema.Any
	plain := func(template string, result kubeschema.Shape, parameters ...kubeschema.Shape) (function, bool) {
		return function{parameters: parameters, template: template, result: Shaped(result)}, true
	}
	special := func(translate func(*translator, []Value) Value, parameters ...kubeschema.Shape) (function, bool) {
		return function{parameters: parameters, translate: translate}, true
	}
	switch name {
	case "starts_with":
		return plain("_1.startsWith(_2)", kubeschema.Bool, text, text)
	case "ends_with":
		return plain("_1.endsWith(_2)", kubeschema.Bool, text, text)
	case "regex_match":
		return plain("_2.matches(_1)", kubeschema.Bool, text, text)
	case "replace_all":
		return plain("_1.replace(_2, _3)", text, text, text, text)
	case "replace":
		return plain("_1.replace(_2, _3, _4)", text, text, text, text, number)
	case "trim_prefix":
		return plain("_1.startsWith(_2) ? _1.substring(size(_2)) : _1", text, text, text)
	case "truncate":
		return special((*translator).truncate, text, number)
	case "concat":
		return plain("_1 + _2", text, text, text)
	case "join":
		return plain("_2.join(_1)", text, text, list)
	case "base64_encode":
		return plain("base64.encode(bytes(_1))", text, text)
	case "base64_decode":
		return plain("string(base64.decode(_1))", text, text)
	case "sha256":
		return plain("sha256(_1)", text, text)
	case "parse_json":
		return plain("json.unmarshal(_1)", anything, text)
	case "parse_yaml":
		return plain("yaml.parse(_1)", anything, text)
	case "add":
		return plain("_1 + _2", number, number, number)
	case "subtract":
		return plain("_1 - _2", number, number, number)
	case "multiply":
		return plain("_1 * _2", number, number, number)
	case "split":
		return special((*translator).split, text, text)
	case "equal_fold":
		return special((*translator).equalFold, text, text)
	case "to_boolean":
		return special((*translator).toBoolean, text)
	case "to_upper":
		return special(changeCase("upperAscii"), text)
	case "to_lower":
		return special(changeCase("lowerAscii"), text)
	case "regex_replace_all":
		return special(replaceMatches(false), text, text, text)
	case "regex_replace_all_literal":
		return special(replaceMatches(true), text, text, text)
	case "pattern_match":
		return special((*translator).patternMatch, text, text)
	case "contains":
		return special((*translator).contains, anything, anything)
	case "keys":
		return special((*translator).keys, kubeschema.Map)
	case "items":
		return special((*translator).items, kubeschema.Map, text, text)
	case "lookup":
		return special((*translator).lookup, kubeschema.Map, text)
	case "sort":
		return special((*translator).sort, list)
	case "sum":
		return special((*translator).sum, list)
	default:
		return function{}, false
	}
}

func (t *translator) call(name string, args []Value) Value {
	// These look at an argument's fallback or absence themselves.
	switch {
	case name == "not_null" && len(args) > 0:
		for _, next := range args[1:] {
			args[0] = args[0].OrIfAbsent(next)
		}
		return args[0]
	case name == "merge":
		return t.merge(args)
	case name == "to_string" && len(args) == 1:
		return t.asText(args[0])
	case name == "length" && len(args) == 1:
		return t.length(args[0])
	case name == "values" && len(args) == 1:
		return t.values(args[0])
	}
	f, ok := functionNamed(name)
	if !ok {
		return t.refuse(whyNoFunction(name))
	}
	if len(args) != len(f.parameters) {
		t.at.Malformed(fmt.Sprintf("%s() takes %d arguments, and has %d", name, len(f.parameters), len(args)))
		return Absent()
	}
	return t.apply(name, f, args)
}

func whyNoFunction(name string) (reason, advice string) {
	if slices.Contains([]string{"random", "time_now", "time_now_utc", "time_since"}, name) {
		return name + "() gives another value in every write, so the object would never settle", "keep this policy in Kyverno, or take the value from an object that a rule looks up"
	}
	return "the function " + name + "() has no translation", byHand
}

func (t *translator) apply(name string, f function, args []Value) Value {
	var needs, expressions []celsyntax.Expr
	isFreeText := false
	for i, arg := range args {
		arg = t.concrete(arg).Resolved()
		if arg.IsAbsent() {
			return Absent()
		}
		if want := f.parameters[i]; !fits(arg.Type, want) {
			return t.refuse(fmt.Sprintf("%s() has a translation only for %s as argument %d, and that is %s", name, want, i+1, arg.Type.Shape), byHand)
		}
		// A list that is absent stands for an empty one. Kyverno would fail, and no test is needed.
		if arg.isEmptyIfAbsent {
			arg.Presence = nil
		}
		needs = append(needs, arg.IsPresent())
		isFreeText = isFreeText || arg.IsFreeText
		args[i] = arg.Sure()
		expressions = append(expressions, arg.Expr)
	}
	var result Value
	if f.translate != nil {
		result = f.translate(t, args)
	} else {
		result = Of(celsyntax.Fold(celsyntax.Fill(f.template, expressions...)), f.result)
	}
	if constant := result.Constant(); constant != nil {
		needs = append(needs, result.Needs...)
		result = Constant(constant)
	}
	result.Needs = celsyntax.Conjuncts(slices.Concat(needs, result.Needs)...)
	result.IsFreeText = result.IsFreeText || isFreeText
	return result
}

// fits reports whether an argument can have a parameter's shape. No function has a translation for fractions.
func fits(argument *kubeschema.Type, parameter kubeschema.Shape) bool {
	if argument.Shape == kubeschema.Float {
		return false
	}
	return family(argument) == parameter || family(argument) == kubeschema.Any || parameter == kubeschema.Any
}

func (t *translator) length(v Value) Value {
	// An empty fallback has no length whatever its type, so it can take the value's.
	hasEmptyFallback := v.fallback != nil && v.fallback.Constant() != nil && celsyntax.IsFalse(v.fallback.IsTrue())
	if empty, ok := v.empty(); ok && hasEmptyFallback {
		v.fallback = &empty
	}
	return t.apply("length", function{parameters: []kubeschema.Shape{kubeschema.Any}, translate: func(_ *translator, args []Value) Value {
		if args[0].keysOf != nil {
			args[0] = *args[0].keysOf
		}
		return Of(celsyntax.Fold(celsyntax.Call("size", args[0].dynamic().Expr)), Shaped(kubeschema.Int))
	}}, []Value{v})
}

func (t *translator) merge(args []Value) Value {
	merged := Value{Type: Shaped(kubeschema.Map), Merged: []Value{}}
	for _, arg := range args {
		if arg.Merged != nil {
			merged.Merged = append(merged.Merged, arg.Merged...)
		} else {
			merged.Merged = append(merged.Merged, arg)
		}
	}
	return merged
}

func (t *translator) contains(args []Value) Value {
	switch subject, part := args[0], args[1]; subject.Type.Shape {
	case kubeschema.List:
		return boolean(subject.Contains(part))
	case kubeschema.String:
		return boolean(celsyntax.Fold(celsyntax.Fill("_1.contains(_2)", subject.Expr, part.Expr)))
	default:
		return boolean(celsyntax.Fill("type(_1) == string ? _1.contains(_2) : _2 in _1", subject.Expr, part.Expr))
	}
}

// keys sorts them. Kyverno's order is random, and a rule must give the same result each time.
func (t *translator) keys(args []Value) Value {
	keys := Of(celsyntax.Fill("_1.map(key, key).sort()", args[0].dynamic().Expr), listOf(Shaped(kubeschema.String)))
	keys.keysOf = &args[0]
	return keys
}

// items translates items(map, keyName, valueName), which gives a map of those two keys for each entry, in the order of the keys.
func (t *translator) items(args []Value) Value {
	m := args[0].dynamic()
	keyName, isKeyConstant := celsyntax.Text(args[1].Expr)
	valueName, isValueConstant := celsyntax.Text(args[2].Expr)
	if !isKeyConstant || !isValueConstant || keyName == valueName || m.Type.Child("").Shape != kubeschema.String {
		return t.refuse("items() has a translation only for a map of strings, and two constant names", byHand)
	}
	pair := &kubeschema.Type{Shape: kubeschema.Map, Elem: Shaped(kubeschema.String)}
	items := Of(celsyntax.Fill("_1.map(key, key).sort().map(key, {_2: key, _3: _1[key]})", m.Expr, args[1].Expr, args[2].Expr), listOf(pair))
	items.item = func(e celsyntax.Expr) Value {
		item := Of(e, pair)
		item.Member = func(key Value) Value {
			name, _ := celsyntax.Text(key.Expr)
			if name != keyName && name != valueName {
				return Of(e, pair).At(key)
			}
			part := Text(celsyntax.Select(e, name))
			part.IsFreeText = name == valueName && !m.Type.Child("").Label
			return part
		}
		return item
	}
	return items
}

func (t *translator) lookup(args []Value) Value {
	entry := args[0].At(args[1])
	entry.IsNullIfAbsent = true
	return entry
}

func (t *translator) sort(args []Value) Value {
	return listFrom(Value{}, celsyntax.Method(args[0].Expr, "sort"), args[0].Item(args[0].Expr))
}

func (t *translator) sum(args []Value) Value {
	if args[0].Type.Item().Shape != kubeschema.Int {
		return t.refuse("sum() has a translation only for integers", byHand)
	}
	return Of(celsyntax.Method(args[0].Expr, "sum"), Shaped(kubeschema.Int))
}
