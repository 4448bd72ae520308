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

// matchGlob takes the earliest match of each part, which never needs undoing.
func matchGlob(pattern, text string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, part)
	if !ok || !more {
		return ok && text == ""
	}
	for {
		if part, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(text, part)
		}
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
}
