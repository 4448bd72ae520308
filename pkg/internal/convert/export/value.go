package export

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// value is a CEL expression that can be an operand as it stands. An absent
// value is null. Text from a rule enters one only through quote and translate.
type value struct {
	text string
	// chain, if set, is the same value as an optional, so that get can extend it.
	chain string
	// opposite, if set, is the test that this one negates.
	opposite string
	// dynamic is set if the checker takes the value for dyn.
	dynamic bool
	// present is set if the value is never null.
	present bool
}

func (v value) String() string { return v.text }

var (
	null      = value{text: "null"}
	yes       = value{text: "true", present: true}
	no        = value{text: "false", present: true}
	emptyMap  = value{text: "{}", present: true}
	emptyList = value{text: "[]", present: true}
)

// code makes a value that is never null. format drops the needless brackets.
func code(format string, args ...any) value {
	return value{text: "(" + fmt.Sprintf(format, args...) + ")", present: true}
}

func named(name string) value { return value{text: name, dynamic: true, present: true} }

func (v value) nullable() value {
	v.present = false
	return v
}

// known is the value in a branch that has ruled out null.
func (v value) known() value {
	v.present = true
	return v
}

// dyn lets a value stand beside one of another type, or be compared with null.
func (v value) dyn() value {
	if v.dynamic {
		return v
	}
	return value{text: "dyn(" + v.text + ")", dynamic: true, present: v.present}
}

// quote relies on CEL having all of Go's escapes.
func quote(text string) value { return value{text: strconv.Quote(text), present: true} }

func quoteAll(texts []string) value {
	items := make([]value, len(texts))
	for i, text := range texts {
		items[i] = quote(text)
	}
	return code("[%s]", join(items, ", "))
}

func literal(node *jsontree.Node) value {
	switch node.Kind() {
	case jsontree.Null:
		return null
	case jsontree.String:
		return quote(node.Text())
	case jsontree.Array:
		var items []value
		for _, item := range node.Items() {
			items = append(items, literal(item))
		}
		return list(items...)
	case jsontree.Object:
		var entries []entry
		for _, m := range node.Members() {
			entries = append(entries, entry{m.Key, literal(m.Value)})
		}
		return mapOf(entries)
	default:
		return value{text: node.Text(), present: true}
	}
}

// alike returns values that the API server accepts in one literal.
func alike(values []value) []value {
	texts := !slices.ContainsFunc(values, func(v value) bool { return v.text[0] != '"' || v.chain != "" })
	if texts || len(values) == 1 && values[0].present {
		return values
	}
	dynamic := make([]value, len(values))
	for i, v := range values {
		dynamic[i] = v.dyn()
	}
	return dynamic
}

func anyAbsent(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return !v.present })
}

// list leaves out the items that are null.
func list(items ...value) value {
	all := code("[%s]", join(alike(items), ", "))
	if anyAbsent(items) {
		return withoutNulls(all)
	}
	return all
}

func withoutNulls(items value) value { return code("%s.filter(e, e != null)", items) }

type entry struct {
	key   string
	value value
}

// mapOf leaves out the entries that are null.
func mapOf(entries []entry) value {
	all, sparse := mapLiteral(entries)
	if sparse {
		return withoutNullEntries(all)
	}
	return all
}

func mapLiteral(entries []entry) (all value, sparse bool) {
	var keys, values []value
	for _, e := range entries {
		if e.value != null {
			keys, values = append(keys, quote(e.key)), append(values, e.value)
		}
	}
	if keys == nil {
		return emptyMap, false
	}
	for i, v := range alike(values) {
		keys[i].text += ": " + v.text
	}
	return code("{%s}", join(keys, ", ")), anyAbsent(values)
}

func withoutNullEntries(m value) value { return code("%s.transformMap(k, v, v != null, v)", m) }

func (v value) without(keys ...string) value {
	if v == null {
		return emptyMap
	}
	return code("%s.transformMap(k, v, %s, v)", v.or(emptyMap), not(oneOf(named("k"), keys)))
}

// with replaces entries of a map, which may be absent, or removes them if null.
func (v value) with(entries ...entry) value {
	keys := make([]string, len(entries))
	for i, e := range entries {
		keys[i] = e.key
	}
	changes, sparse := mapLiteral(entries)
	switch {
	case v == null:
		return mapOf(entries)
	case changes == emptyMap:
		return v.without(keys...)
	default:
		return v.overlay(changes, not(oneOf(named("k"), keys)), sparse)
	}
}

// overlay joins the entries whose key k passes a test with those of changes,
// which may be null if it is sparse. CEL has no shorter way to write to a map.
func (v value) overlay(changes, keeps value, sparse bool) value {
	filter, test := "", code("i == 1 || %s", keeps)
	if !v.present {
		filter = "m != null, "
	}
	if sparse {
		test = code("i == 1 ? v != null : %s", keeps)
	}
	return code("[%s, %s].transformMapEntry(i, m, %sm.transformMap(k, v, %s, v))", v.dyn(), changes.dyn(), filter, test)
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func isField(key string) bool {
	return identifier.MatchString(key) && !slices.Contains([]string{"in", "null", "true", "false"}, key)
}

// get follows keys through maps, and is null if one is missing.
func (v value) get(keys ...string) value {
	for _, key := range keys {
		if isField(key) {
			v = v.follow(".?" + key)
		} else {
			v = v.at(quote(key))
		}
	}
	return v
}

// at is get for one key, or index, that is computed.
func (v value) at(key value) value { return v.follow("[?" + key.text + "]") }

func (v value) follow(selector string) value {
	if v == null {
		return null
	}
	if v.chain == "" {
		v.chain = v.dyn().text
	}
	absent := null
	if selector[0] == '[' {
		absent = null.dyn() // Or the checker would take the result's type from it.
	}
	return value{text: v.chain + selector + ".orValue(" + absent.text + ")", chain: v.chain + selector, dynamic: true}
}

// or replaces null.
func (v value) or(fallback value) value {
	if v.present {
		return v
	}
	return choose(v.isNull(), fallback, v.known())
}

// orNone is or for a value that is never an explicit null.
func (v value) orNone(fallback value) value {
	if v.chain == "" || v.present {
		return v.or(fallback)
	}
	if strings.HasSuffix(v.chain, "]") {
		fallback = fallback.dyn()
	}
	return named(fmt.Sprintf("%s.orValue(%s)", v.chain, fallback))
}

func (v value) isNull() value { return equal(v, null) }

func (v value) is(celType string) value { return code("type(%s) == %s", v.dyn(), celType) }

func equal(a, b value) value {
	switch {
	case a.text == b.text:
		return yes
	case a == null && b.present, b == null && a.present:
		return no
	case !a.dynamic && !b.dynamic:
		a = a.dyn()
	}
	return code("%s == %s", a, b)
}

func oneOf(v value, texts []string) value {
	switch len(texts) {
	case 0:
		return no
	case 1:
		return equal(v, quote(texts[0]))
	default:
		return code("%s in %s", v, quoteAll(texts))
	}
}

func not(test value) value {
	switch test {
	case yes:
		return no
	case no:
		return yes
	}
	if test.opposite != "" {
		return value{text: test.opposite, present: true}
	}
	negated := code("!%s", test)
	negated.opposite = test.text
	return negated
}

func and(tests ...value) value { return connect(" && ", yes, no, tests) }
func or(tests ...value) value  { return connect(" || ", no, yes, tests) }

func connect(operator string, neutral, decisive value, tests []value) value {
	switch tests = slices.DeleteFunc(slices.Clone(tests), func(v value) bool { return v == neutral }); {
	case slices.Contains(tests, decisive):
		return decisive
	case len(tests) == 0:
		return neutral
	case len(tests) == 1:
		return tests[0]
	default:
		return code("%s", join(tests, operator))
	}
}

func concat(lists ...value) value { return connect(" + ", emptyList, null, lists) }

func choose(test, then, otherwise value) value {
	switch {
	case test == yes:
		return then
	case test == no || then == otherwise:
		return otherwise
	case !then.dynamic && !otherwise.dynamic && len(then.text) < len(otherwise.text):
		then = then.dyn()
	case !then.dynamic && !otherwise.dynamic:
		otherwise = otherwise.dyn()
	}
	chosen := code("%s ? %s : %s", test, then, otherwise)
	chosen.dynamic, chosen.present = true, then.present && otherwise.present
	return chosen
}

// failure makes the policy fail, with "no such key: " and the message.
func failure(format string, args ...any) value {
	return named(fmt.Sprintf("dyn({})[%s]", quote("kubegraft: "+fmt.Sprintf(format, args...))))
}

// bind gives a value a name within body. The API server has no cel.bind.
func bind(name string, v, body value) value {
	return value{text: fmt.Sprintf("[%s].map(%s, %s)[0]", v.dyn(), name, body), dynamic: body.dynamic, present: body.present}
}

func join(values []value, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.text
	}
	return strings.Join(texts, separator)
}
