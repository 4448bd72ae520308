package rule

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
)

// Match is the compiled form of what a rule matches, but for its kinds and condition.
type Match struct {
	// Operations is never empty.
	Operations                           []v1alpha1.Operation
	Names, Namespaces, ExcludeNamespaces Globs
	// A selector is nil if it selects everything.
	ObjectSelector, NamespaceSelector labels.Selector
	OS                                v1alpha1.OS
}

// Globs are patterns in which * stands for any text, and nothing else is special.
type Globs []string

// Allow reports whether there are no patterns, or one matches.
func (g Globs) Allow(text string) bool { return len(g) == 0 || g.Match(text) }

// Match reports whether a pattern matches.
func (g Globs) Match(text string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool { return matchGlob(pattern, text) })
}

// Literal reports whether there are patterns, and each matches only itself.
func (g Globs) Literal() bool {
	return len(g) > 0 && !slices.ContainsFunc(g, func(pattern string) bool { return strings.Contains(pattern, "*") })
}

// matchGlob finds each part between two stars at its earliest place in the text. That
// leaves the most room for the later parts, so no choice ever has to be undone.
func matchGlob(pattern, text string) bool {
	first, rest, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return text == pattern
	}
	text, found := strings.CutPrefix(text, first)
	for found {
		var part string
		part, rest, hasStar = strings.Cut(rest, "*")
		if !hasStar {
			return strings.HasSuffix(text, part)
		}
		_, text, found = strings.Cut(text, part)
	}
	return false
}
