package celsyntax

import (
	"testing"
)

func TestSameAgreesWithFormat(t *testing.T) {
	texts := []string{
		"a", "b", "a.b", "a.c", "a.?b", "a['b']", "f(a)", "a.f()", "f(a, b)", "a.f(b)", "1", "1.5", "'1'", "[a]", "{a: b}",
		"a && b && c && d", "a && (b && (c && d))", "a && b || c", "a && (b || c)", "a - b - c", "a - (b - c)",
	}
	for _, first := range texts {
		for _, second := range texts {
			a, b := Fill(first), Fill(second)
			if got := Same(a, b); got != (Format(a) == Format(b)) {
				t.Errorf("Same(%s, %s) is %v", first, second, got)
			}
		}
	}
}
