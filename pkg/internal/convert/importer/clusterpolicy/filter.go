package clusterpolicy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// filters are a match or an exclude.
type filters struct {
	list []filter
	// isAny is set if one filter is enough, and not all must hold.
	isAny bool
}

// filter is one entry of any or all. Every field that is set must agree.
type filter struct {
	at                          draft.Field
	kinds                       []kindName
	names, namespaces           []string
	operations                  []string
	annotations                 map[string]string
	selector, namespaceSelector *metav1.LabelSelector
	subjects                    []rbacv1.Subject
}

func (p *policy) readFilters(source draft.Field) filters {
	source.Only("any", "all", "resources", "subjects", "roles", "clusterRoles")
	if strings.Contains(string(source.Value.JSON()), "{{") {
		source.Malformed("Kyverno allows no {{ }} in a match or an exclude")
	}
	read := filters{isAny: true}
	entries := source.Get("any").Items()
	if len(entries) == 0 {
		read.isAny, entries = false, source.Get("all").Items()
	}
	for _, entry := range entries {
		entry.Only("resources", "subjects", "roles", "clusterRoles")
	}
	if len(entries) == 0 {
		entries = []draft.Field{source}
	}
	for _, entry := range entries {
		if f := readFilter(entry); f.conditions() > 0 || len(f.kinds) > 0 {
			read.list = append(read.list, f)
		}
	}
	return read
}

func readFilter(source draft.Field) filter {
	for _, key := range []string{"roles", "clusterRoles"} {
		if roles := source.Get(key); len(roles.Items()) > 0 {
			roles.Refuse("a rule knows the user's name and groups, but not the roles that are bound to them", "list the users and groups as subjects")
		}
	}
	resources := source.Get("resources")
	resources.Only("kinds", "name", "names", "namespaces", "annotations", "selector", "namespaceSelector", "operations")
	f := filter{
		at: source, names: resources.Get("names").Strings(), namespaces: resources.Get("namespaces").Strings(), operations: resources.Get("operations").Strings(),
		selector: draft.Decode[metav1.LabelSelector](resources.Get("selector")), namespaceSelector: draft.Decode[metav1.LabelSelector](resources.Get("namespaceSelector")),
	}
	if name := resources.Get("name"); name.Text() != "" {
		if len(f.names) > 0 {
			name.Malformed("a filter cannot have both name and names")
		}
		f.names = []string{name.Text()}
	}
	for _, kind := range resources.Get("kinds").Strings() {
		f.kinds = append(f.kinds, splitKind(kind))
	}
	if annotations := draft.Decode[map[string]string](resources.Get("annotations")); annotations != nil {
		f.annotations = *annotations
	}
	if subjects := draft.Decode[[]rbacv1.Subject](source.Get("subjects")); subjects != nil {
		f.subjects = *subjects
	}
	return f
}

// conditions counts the fields that are set, but for kinds.
func (f filter) conditions() int {
	n := 0
	for _, isSet := range []bool{
		len(f.names) > 0, len(f.namespaces) > 0, len(f.operations) > 0, len(f.annotations) > 0, f.selector != nil, f.namespaceSelector != nil, len(f.subjects) > 0,
	} {
		if isSet {
			n++
		}
	}
	return n
}

// test returns the whole filter as CEL.
func (c *converter) test(f filter) celsyntax.Expr {
	object := c.object()
	tests := []celsyntax.Expr{c.kindTest(f), entriesTest(object.Field("metadata", "annotations"), f.annotations)}
	if len(f.names) > 0 {
		name := object.Field("metadata", "name").OrIfAbsent(object.Field("metadata", "generateName"))
		tests = append(tests, name.Satisfies(func(name jmespath.Value) celsyntax.Expr { return celsyntax.Glob(name.Expr, f.names...) }))
	}
	if len(f.namespaces) > 0 {
		tests = append(tests, celsyntax.Glob(c.namespaceName(), f.namespaces...))
	}
	if len(f.operations) > 0 {
		tests = append(tests, celsyntax.OneOf(celsyntax.Fill("request.operation"), f.operations))
	}
	if len(f.subjects) > 0 {
		tests = append(tests, subjectsTest(f.subjects))
	}
	if f.selector != nil {
		tests = append(tests, selectorTest(f.at.Get("resources", "selector"), f.selector, object))
	}
	if f.namespaceSelector != nil {
		tests = append(tests, c.namespaceSelectorTest(f))
	}
	return celsyntax.And(tests...)
}

func (c *converter) kindTest(f filter) celsyntax.Expr {
	if len(f.kinds) == 0 || slices.ContainsFunc(f.kinds, func(name kindName) bool { return name.covers(c.kind) }) {
		return celsyntax.Bool(true)
	}
	var tests []celsyntax.Expr
	for _, name := range f.kinds {
		if c.kind.IsStandIn() && name.subresource == "" {
			tests = append(tests, celsyntax.And(
				celsyntax.Glob(celsyntax.Fill("request.kind.group"), cmp.Or(name.group, "*")), celsyntax.Glob(celsyntax.Fill("request.kind.kind"), name.kind)))
		} else if celsyntax.HasWildcard(name.group+name.kind) && name.subresource == string(c.kind.subresource) {
			tests = append(tests, celsyntax.And(
				celsyntax.Glob(celsyntax.String(c.kind.Group), cmp.Or(name.group, "*")), celsyntax.Glob(celsyntax.String(c.kind.Kind.Kind), name.kind)))
		}
	}
	return celsyntax.Or(tests...)
}

// namespaceName returns what Kyverno tests against namespaces.
func (c *converter) namespaceName() celsyntax.Expr {
	switch {
	case c.kind.GroupKind == kubeschema.NamespaceKind:
		return celsyntax.Fill("object.metadata.name")
	case c.kind.Scope == kubeschema.Cluster:
		return celsyntax.String("")
	case c.kind.Scope == kubeschema.Namespaced:
		return celsyntax.Fill("request.namespace")
	default:
		return celsyntax.Fill(matchcel.RequestNamespace)
	}
}

func (c *converter) namespaceSelectorTest(f filter) celsyntax.Expr {
	at := f.at.Get("resources", "namespaceSelector")
	switch {
	case c.kind.GroupKind == kubeschema.NamespaceKind:
		return celsyntax.Bool(false)
	case c.kind.Scope == kubeschema.Cluster:
		return selectorTest(at, f.namespaceSelector, jmespath.Absent())
	default:
		return selectorTest(at, f.namespaceSelector, c.namespaceObject())
	}
}

// selectorTest differs from Kubernetes' own selectors in that matchLabels may have wildcards.
func selectorTest(at draft.Field, selector *metav1.LabelSelector, of jmespath.Value) celsyntax.Expr {
	labels := of.Field("metadata", "labels")
	tests := []celsyntax.Expr{entriesTest(labels, selector.MatchLabels)}
	if _, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: selector.MatchExpressions}); err != nil {
		at.Malformed(err.Error())
	}
	for _, requirement := range selector.MatchExpressions {
		test := labels.Field(requirement.Key).Satisfies(func(label jmespath.Value) celsyntax.Expr {
			if len(requirement.Values) == 0 {
				return celsyntax.Bool(true)
			}
			return celsyntax.OneOf(label.Expr, requirement.Values)
		})
		if requirement.Operator == metav1.LabelSelectorOpNotIn || requirement.Operator == metav1.LabelSelectorOpDoesNotExist {
			test = celsyntax.Not(test)
		}
		tests = append(tests, test)
	}
	return celsyntax.And(tests...)
}

// entriesTest returns the test that labels or annotations have some entries, whose keys and values may have wildcards.
func entriesTest(entries jmespath.Value, wanted map[string]string) celsyntax.Expr {
	var tests []celsyntax.Expr
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		subject, test := entries.Field(key), func(value jmespath.Value) celsyntax.Expr { return celsyntax.Glob(value.Expr, wanted[key]) }
		if celsyntax.HasWildcard(key) {
			subject, test = entries, func(m jmespath.Value) celsyntax.Expr {
				matches := celsyntax.And(celsyntax.Glob(celsyntax.Ident("k"), key), celsyntax.Glob(celsyntax.Ident("v"), wanted[key]))
				return celsyntax.Fold(celsyntax.Fill("_1.exists(k, v, _2)", m.Expr, matches))
			}
		}
		tests = append(tests, subject.Satisfies(test))
	}
	return celsyntax.And(tests...)
}

func subjectsTest(subjects []rbacv1.Subject) celsyntax.Expr {
	var users, groups []string
	for _, subject := range subjects {
		switch subject.Kind {
		case rbacv1.UserKind:
			users = append(users, subject.Name)
		case rbacv1.ServiceAccountKind:
			users = append(users, serviceaccount.MakeUsername(subject.Namespace, subject.Name))
		case rbacv1.GroupKind:
			groups = append(groups, subject.Name)
		}
	}
	return celsyntax.Or(
		celsyntax.Glob(celsyntax.Fill("request.userInfo.username"), users...),
		celsyntax.Exists(celsyntax.Fill("request.userInfo.?groups.orValue([])"), "g", celsyntax.Glob(celsyntax.Ident("g"), groups...)),
	)
}
