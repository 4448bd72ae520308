package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// matchesOverlap reports whether some request for the kind passes both matches.
func matchesOverlap(a, b rule.Match, kind *kubeschema.Kind) bool {
	inNamespace := kind.Scope != kubeschema.Cluster || kind.GroupKind == kubeschema.NamespaceKind
	if inNamespace && (!globsOverlap(a.Namespaces, b.Namespaces, slices.Concat(a.ExcludeNamespaces, b.ExcludeNamespaces)) ||
		!selectorsOverlap(a.NamespaceSelector, b.NamespaceSelector)) {
		return false
	}
	return listsOverlap(a.Operations, b.Operations) && (a.OS == "" || b.OS == "" || a.OS == b.OS) &&
		globsOverlap(a.Names, b.Names, nil) && selectorsOverlap(a.ObjectSelector, b.ObjectSelector)
}

func filtersOverlap(a, b rule.ContainerFilter) bool {
	return listsOverlap(a.Types, b.Types) && globsOverlap(a.Images, b.Images, nil) &&
		globsOverlap(a.Names, b.Names, slices.Concat(a.ExcludeNames, b.ExcludeNames))
}

// listsOverlap takes an empty list to allow everything.
func listsOverlap[T comparable](a, b []T) bool {
	return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

func segmentsOverlap(a, b fieldpath.Segment) bool {
	for _, x := range a.Tests {
		for _, y := range b.Tests {
			if slices.Equal(x.Field, y.Field) && x.Value != y.Value {
				return false
			}
		}
	}
	return a.Key == b.Key
}

// globsOverlap reports whether some text is allowed by both and not excluded.
func globsOverlap(a, b, excluded rule.Globs) bool {
	// A glob that matches another's text, stars and all, matches all that it does.
	for _, x := range orAnything(a) {
		for _, y := range orAnything(b) {
			if patternsOverlap(x, y) && !excluded.Match(x) && !excluded.Match(y) {
				return true
			}
		}
	}
	return false
}

func orAnything(globs rule.Globs) rule.Globs {
	if len(globs) == 0 {
		return rule.Globs{"*"}
	}
	return globs
}

// patternsOverlap needs only the ends of two globs: a star takes any middle.
func patternsOverlap(x, y string) bool {
	if !strings.Contains(x, "*") || !strings.Contains(y, "*") {
		return rule.Globs{x}.Match(y) || rule.Globs{y}.Match(x)
	}
	xs, ys := strings.Split(x, "*"), strings.Split(y, "*")
	xEnd, yEnd := xs[len(xs)-1], ys[len(ys)-1]
	return (strings.HasPrefix(xs[0], ys[0]) || strings.HasPrefix(ys[0], xs[0])) &&
		(strings.HasSuffix(xEnd, yEnd) || strings.HasSuffix(yEnd, xEnd))
}

// selectorsOverlap reports whether some labels satisfy both selectors.
func selectorsOverlap(a, b labels.Selector) bool {
	if a == nil || b == nil {
		return true
	}
	first, _ := a.Requirements()
	second, _ := b.Requirements()
	byKey := map[string][]labels.Requirement{}
	for _, requirement := range slices.Concat(first, second) {
		byKey[requirement.Key()] = append(byKey[requirement.Key()], requirement)
	}
	for key, requirements := range byKey {
		// The label is absent, has a value that none can name, or has one that some do.
		candidates := []labels.Set{{}, {key: "*"}}
		for _, requirement := range requirements {
			for _, value := range requirement.ValuesUnsorted() {
				candidates = append(candidates, labels.Set{key: value})
			}
		}
		both := labels.NewSelector().Add(requirements...)
		if !slices.ContainsFunc(candidates, func(set labels.Set) bool { return both.Matches(set) }) {
			return false
		}
	}
	return true
}
