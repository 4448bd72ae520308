package celsyntax

import (
	"strings"
	"testing"
)

func TestExpressions(t *testing.T) {
	name := Fill("self.name")
	for _, c := range []struct {
		got  Expr
		want string
	}{
		{Fill(`a.?b["c/d"].orValue("it's") + "\\d"`), `a.?b['c/d'].orValue("it's") + r'\d'`},
		{Fill("_1 * 2", Fill("a + b")), "(a + b) * 2"},
		{And(Fill("a && b"), Bool(true), Fill("a"), Fill("c || d")), "a && b && (c || d)"},
		{Or(Fill("a"), Bool(true)), "true"},
		{Not(Fill("a == b")), "a != b"},
		{Not(Fill("a in b")), "!(a in b)"},
		{Choose(Fill("a"), Bool(false), Fill("b")), "!a && b"},
		{Concat(String("a"), Fill("'b' + c"), String("")), "'ab' + c"},
		{Fold(Fill("'a-b'.split('-').size() > 1")), "true"},
		{Fold(Fill("1 / 0")), "1 / 0"},
		{Glob(name, "a", "b*", "*c", "d"), "self.name in ['a', 'd'] || self.name.startsWith('b') || self.name.endsWith('c')"},
		{Glob(name, "?*"), "self.name != ''"},
		{Glob(name, `a.?\*b`), `self.name.matches(r'(?s)^a\..\\.*b$')`},
		{Glob(String("abc"), "a?c"), "true"},
		{HasValue(OptionalSelect(name, "a")), "has(self.name.a)"},
		{HasValue(OptionalSelect(name, "a", "b/c")), "self.name.?a[?'b/c'].hasValue()"},
		{Substitute(Fill("x.map(x, x) + [x, cel.bind(x, x, x)]"), "x", Ident("y")), "y.map(x, x) + [y, cel.bind(x, y, x)]"},
	} {
		if got := Format(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAbsence(t *testing.T) {
	for test, want := range map[string]string{
		"!has(a.b)":                                 "b",
		"!a.?b[?'c'].hasValue()":                    "b c",
		"!has(a.b) || !('c' in a.b)":                "b c",
		"!has(a.b) || !a.b.exists(k, k == 'c')":     "b c",
		"!('c' in a.?b.orValue({}))":                "b c",
		"!has(a.b) || !has(a.c)":                    "",
		"!has(a.b) || !a.b.exists(k, other == 'c')": "",
		"has(a.b)": "",
	} {
		path, ok := Absence(Fill(test))
		if ok != (want != "") || ok && strings.Join(path.Keys, " ") != want {
			t.Errorf("%s: got %v, %t, want %q", test, path, ok, want)
		}
	}
}

func TestIsTooLargeLooksAtLittle(t *testing.T) {
	doubled := Ident("a")
	for range 100 {
		doubled = List(doubled, doubled)
	}
	if !IsTooLarge(doubled) || IsTooLarge(Fill("a + b")) {
		t.Error("the sizes are misjudged")
	}
}
