package clusterpolicy

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// match says as much as it can in the fields of a rule's match, and the rest in CEL.
func (c *converter) match(match, exclude filters) {
	if c.namespace != "" {
		// A Namespace is not in itself, as far as a Policy goes.
		c.rule.When = append(c.rule.When, celsyntax.Bool(c.kind.Scope != kubeschema.Cluster))
		c.require(filter{namespaces: []string{c.namespace}})
	}
	required := match.list
	if match.isAny {
		required = c.alternatives(match.list)
	}
	if match.isAny && len(required) > 1 {
		c.rule.When = append(c.rule.When, celsyntax.Or(c.tests(required)...))
	} else {
		for _, f := range required {
			c.require(f)
		}
	}
	if !exclude.isAny && len(exclude.list) > 1 {
		c.rule.When = append(c.rule.When, celsyntax.Not(celsyntax.And(c.tests(exclude.list)...)))
		return
	}
	for _, f := range exclude.list {
		c.exclude(f)
	}
}

func (c *converter) tests(list []filter) []celsyntax.Expr {
	var tests []celsyntax.Expr
	for _, f := range list {
		tests = append(tests, c.test(f))
	}
	return tests
}

// alternatives returns the filters that are for the kind. Those that only list namespaces become one.
func (c *converter) alternatives(list []filter) []filter {
	var kept []filter
	for _, f := range list {
		// A wildcard's filters for single kinds have rules of their own.
		if !celsyntax.IsTrue(c.kindTest(f)) {
			continue
		}
		if f.conditions() == 0 {
			return []filter{f}
		}
		if i := slices.IndexFunc(kept, filter.hasOnlyNamespaces); i >= 0 && f.hasOnlyNamespaces() {
			kept[i].namespaces = slices.Concat(kept[i].namespaces, f.namespaces)
		} else {
			kept = append(kept, f)
		}
	}
	return kept
}

func (f filter) hasOnlyNamespaces() bool { return f.conditions() == 1 && len(f.namespaces) > 0 }

// areGlobs reports whether a rule's own globs, in which ? is plain text, can stand for some patterns.
func areGlobs(patterns []string) bool {
	return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return pattern == "" || strings.Contains(pattern, "?") })
}

func isPlain(selector *metav1.LabelSelector) bool {
	_, err := metav1.LabelSelectorAsSelector(selector)
	return selector != nil && err == nil
}

// usesNamespaceFields reports whether a match's namespaces mean for this kind what they do in Kyverno. They are ignored for a cluster-scoped kind.
func (c *converter) usesNamespaceFields() bool {
	return c.kind.Scope != kubeschema.Cluster || c.kind.GroupKind == kubeschema.NamespaceKind
}

func (c *converter) require(f filter) {
	m := &c.rule.Match
	if m.Names == nil && areGlobs(f.names) {
		m.Names, f.names = f.names, nil
	}
	if m.Namespaces == nil && areGlobs(f.namespaces) && c.usesNamespaceFields() {
		m.Namespaces, f.namespaces = f.namespaces, nil
	}
	if m.ObjectSelector == nil && isPlain(f.selector) {
		m.ObjectSelector, f.selector = f.selector, nil
	}
	if m.NamespaceSelector == nil && isPlain(f.namespaceSelector) && c.kind.Scope != kubeschema.Cluster {
		m.NamespaceSelector, f.namespaceSelector = f.namespaceSelector, nil
	}
	c.rule.When = append(c.rule.When, c.test(f))
}

func (c *converter) exclude(f filter) {
	if c.kind.GroupKind == kubeschema.NamespaceKind && len(f.namespaces) == 0 {
		f.namespaces, f.names = f.names, nil
	}
	if f.hasOnlyNamespaces() && areGlobs(f.namespaces) && c.usesNamespaceFields() && celsyntax.IsTrue(c.kindTest(f)) {
		c.rule.Match.ExcludeNamespaces = append(c.rule.Match.ExcludeNamespaces, f.namespaces...)
		return
	}
	c.rule.When = append(c.rule.When, celsyntax.Not(c.test(f)))
}
