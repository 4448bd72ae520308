package export

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// match is a rule's match, in parts that a policy can test in different places.
type match struct {
	// namespace tests the request's namespace by its name, and namespaceLabels by its labels.
	namespace, namespaceLabels expr
	// object tests what a rule can change.
	object expr
	// when is tested last, since it can fail.
	when expr
	// needsMutation is set if when reads the namespace or a variable, which a policy's matchConditions cannot.
	needsMutation bool
}

func (c *compiler) compileMatch() match {
	m, written := c.rule.Match, c.rule.Spec.Match
	metadata := c.object().get("metadata")
	name := metadata.get("name").or(metadata.get("generateName").or(emptyText))
	tests := match{namespace: yes, namespaceLabels: yes, when: yes}
	tests.object = and(allOf(matchcel.NameTests(string(name), m.Names, nil)), allOf(matchcel.LabelTests(celenv.Object, written.ObjectSelector)))

	switch kind := c.plan.Kind; {
	case kind.GroupKind == kubeschema.NamespaceKind:
		tests.namespace = allOf(matchcel.NamespaceTests(string(name), m))
		tests.object = and(tests.object, allOf(matchcel.LabelTests(celenv.Object, written.NamespaceSelector)))
	case kind.Scope != kubeschema.Cluster:
		hasNoNamespace := no
		if kind.Scope == kubeschema.UnknownScope {
			hasNoNamespace = equal(matchcel.RequestNamespace, emptyText)
		}
		tests.namespace = or(hasNoNamespace, allOf(matchcel.NamespaceTests(matchcel.RequestNamespace, m)))
		tests.namespaceLabels = or(hasNoNamespace, allOf(matchcel.LabelTests(celenv.NamespaceObject, written.NamespaceSelector)))
	}
	if m.OS != "" {
		spec := c.object().get(c.plan.Kind.PodPath...).get("spec")
		system := spec.get("os", "name").or(spec.get("nodeSelector", corev1.LabelOSStable).or(quote(string(v1alpha1.OSLinux))))
		tests.object = and(tests.object, equal(system, quote(string(m.OS))))
	}
	if c.plan.When != nil {
		tests.when = c.translate(c.plan.When, below(atMatch, "when"))
		tests.needsMutation = c.plan.When.Uses(celenv.NamespaceObject) || strings.Contains(string(tests.when), "variables.")
	}
	return tests
}

// ofObject returns the tests that depend on the object.
func (m match) ofObject() expr {
	if m.object == yes || m.when == yes {
		return and(m.object, m.when)
	}
	return choose(m.object, m.when, no)
}
