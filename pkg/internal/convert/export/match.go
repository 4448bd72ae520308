package export

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	operator "k8s.io/apimachinery/pkg/selection"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

var (
	atSpec  = jsontree.Pointer{"spec"}
	atMatch = below(atSpec, "match")
)

// match tests the object as it now is, in a request that is one of operations.
func (c *compiler) match(r *rule.Rule, plan *rule.Plan, operations []v1alpha1.Operation, object value) value {
	m := r.Match
	tests := []value{yes, c.inNamespace(m, object)}
	if !slices.Equal(distinct(m.Operations), operations) {
		tests[0] = equal(named("request.operation"), quote(string(m.Operations[0])))
	}
	if len(m.Names) > 0 {
		tests = append(tests, matches(m.Names, nameOf(object)))
	}
	if m.ObjectSelector != nil {
		tests = append(tests, selects(m.ObjectSelector, object.get("metadata", "labels")))
	}
	if m.OS != "" {
		tests = append(tests, equal(c.podOS(object), quote(string(m.OS))))
	}
	if plan.When != nil {
		tests = append(tests, c.evaluate(plan.When, below(atMatch, "when")))
		tests[len(tests)-1] = c.withVariables(object, tests[len(tests)-1])
	}
	return and(tests...)
}

func distinct(operations []v1alpha1.Operation) []v1alpha1.Operation {
	return slices.Compact(slices.Sorted(slices.Values(operations)))
}

func (c *compiler) inNamespace(m rule.Match, object value) value {
	name, selected := named(`request.?namespace.orValue("")`), yes
	switch {
	case c.kind.GroupKind == kubeschema.NamespaceKind:
		name = nameOf(sent)
		if m.NamespaceSelector != nil {
			selected = selects(m.NamespaceSelector, object.get("metadata", "labels"))
		}
	case c.kind.Scope == kubeschema.Cluster:
		return yes
	case m.NamespaceSelector != nil:
		selected = selects(m.NamespaceSelector, value{text: celenv.NamespaceObject}.get("metadata", "labels"))
	}
	test := and(allows(m.Namespaces, name), not(matches(m.ExcludeNamespaces, name)), selected)
	if c.kind.Scope == kubeschema.UnknownScope {
		return or(equal(name, quote("")), test)
	}
	return test
}

func nameOf(object value) value {
	metadata := object.get("metadata")
	return named(metadata.get("name").chain + ".or(" + metadata.get("generateName").chain + `).orValue("")`)
}

// podOS is kubeschema.PodOS.
func (c *compiler) podOS(object value) value {
	return c.let("pod", c.pod(object), func(pod value) value {
		system := quote(string(v1alpha1.OSLinux))
		for _, path := range [][]string{{"spec", "nodeSelector", corev1.LabelOSStable}, {"spec", "os", "name"}} {
			system = choose(equal(c.text(pod, path...), quote("")), system, pod.get(path...))
		}
		return system
	})
}

// text is the string at a path, or "".
func (c *compiler) text(v value, path ...string) value { return c.getOr(v, quote(""), path...) }

func (c *compiler) getOr(v, fallback value, path ...string) value {
	if len(path) > 0 && !c.nulls.Has(path[len(path)-1]) {
		return v.get(path...).orNone(fallback)
	}
	return v.get(path...).or(fallback)
}

func selects(selector labels.Selector, from value) value {
	requirements, _ := selector.Requirements()
	tests := make([]value, len(requirements))
	for i, requirement := range requirements {
		label := from.get(requirement.Key())
		switch among := oneOf(label, requirement.Values().List()); requirement.Operator() {
		case operator.Exists:
			tests[i] = not(label.isNull())
		case operator.DoesNotExist:
			tests[i] = label.isNull()
		case operator.NotIn:
			tests[i] = not(among)
		default:
			tests[i] = among
		}
	}
	return and(tests...)
}

func allows(globs rule.Globs, text value) value {
	if len(globs) == 0 {
		return yes
	}
	return matches(globs, text)
}

func matches(globs rule.Globs, text value) value {
	var exact, patterns []string
	for _, glob := range globs {
		if parts := strings.Split(glob, "*"); len(parts) == 1 {
			exact = append(exact, glob)
		} else {
			for i := range parts {
				parts[i] = regexp.QuoteMeta(parts[i])
			}
			patterns = append(patterns, strings.Join(parts, ".*"))
		}
	}
	if patterns == nil {
		return oneOf(text, exact)
	}
	return or(oneOf(text, exact), code("%s.matches(%s)", text, quote("^(?s:"+strings.Join(patterns, "|")+")$")))
}

// leftAlone returns the conditions that an object has none of exempt.Marks. They test
// oldObject too, because a replacement may omit a mark that the API server then puts back.
func leftAlone(kind *kubeschema.Kind) []entry {
	var conditions []entry
	for _, mark := range exempt.Marks {
		if mark.AppliesTo(kind.GroupKind) {
			lacks := and(sent.get(mark.Path...).isNull(), stored.get(mark.Path...).isNull())
			conditions = append(conditions, entry{mark.Condition, lacks})
		}
	}
	return conditions
}
