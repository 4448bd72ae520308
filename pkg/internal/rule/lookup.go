package rule

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Lookup is a variable that reads one object of the cluster.
type Lookup struct {
	Variable string
	// At is the lookup's place in the Mutation.
	At jsontree.Pointer
	// Kind is read in its preferred version.
	Kind *kubeschema.Kind
	// Namespace is empty for the request's own, and for a cluster-scoped kind.
	Namespace string
	// Name is empty if an expression computes it.
	Name     string
	Optional bool
	// Reads are the parts of the object on which the rule can depend. They
	// have only keys, and an empty one is the whole object.
	Reads []fieldpath.Path
}

// Lookup returns the lookup of a variable, or nil.
func (r *Rule) Lookup(variable string) *Lookup {
	for _, lookup := range r.Lookups {
		if lookup.Variable == variable {
			return lookup
		}
	}
	return nil
}

// CanBeName reports whether any object could have a name. One that could is a single segment
// of a URL's path, and so cannot lead a request to another namespace or resource.
func CanBeName(name string) bool {
	const longest = 1024 // No kind's validation comes near it, but some have no limit of their own.
	return name != "" && len(name) <= longest && content.IsPathSegmentName(name) == nil
}

// lookup fills in a variable's lookup, unless its kind is not clear.
func (c *checker) lookup(source *variableSource, at jsontree.Pointer, written *v1alpha1.Lookup, catalog *kubeschema.Catalog) {
	lookup := &Lookup{Variable: source.name, At: at, Namespace: written.Namespace, Optional: written.Optional}
	lookup.Name, source.expression = c.lookupName(place(at, "name"))
	source.expressionAt = place(at, "name")
	if written.Namespace != "" && validation.IsDNS1123Label(written.Namespace) != nil {
		c.reportf(place(at, "namespace"), "%q is not the name of a namespace", written.Namespace)
	}

	gk, err := ParseLookupKind(written.Kind)
	if err != nil {
		c.report(place(at, "kind"), err)
		source.expression = ""
		return
	}
	lookup.Kind = catalog.Kind(gk)
	if lookup.Kind.Scope == kubeschema.Cluster && lookup.Namespace != "" {
		c.reportf(place(at, "namespace"), "a %s is in no namespace", lookup.Kind)
	}
	if lookup.Name != "" && lookup.Kind.NamesAreSubdomains() && validation.IsDNS1123Subdomain(lookup.Name) != nil {
		c.reportf(place(at, "name"), "no %s can have the name %.100q; to compute one, write {%s: EXPRESSION}", lookup.Kind, lookup.Name, merge.ComputedKey)
	}
	source.lookup = lookup
}

// ParseLookupKind refuses a name that stands for several kinds, since each is a permission that somebody has to grant.
func ParseLookupKind(name string) (kubeschema.GroupKind, error) {
	notOneKind := fmt.Errorf("a lookup needs one kind, such as ConfigMap or group/Kind, got %q", name)
	if name == "" || strings.Contains(name, "*") {
		return kubeschema.GroupKind{}, notOneKind
	}
	kinds, err := kubeschema.ParseKinds(name)
	switch {
	case err != nil:
		return kubeschema.GroupKind{}, err
	case len(kinds) != 1:
		return kubeschema.GroupKind{}, notOneKind
	default:
		return kinds[0], nil
	}
}

// lookupName returns the name at a place in the Mutation, or the expression that computes it, or neither if it is wrong.
func (c *checker) lookupName(at jsontree.Pointer) (name, expression string) {
	value := c.value
	for _, token := range at {
		value = value.Child(token)
	}
	if computed := value.Get(merge.ComputedKey); computed.Kind() == jsontree.String && computed.Text() != "" && len(value.Members()) == 1 {
		return "", computed.Text()
	}
	if !value.IsScalar() {
		c.reportf(at, "want the name of one object, or {%s: EXPRESSION}", merge.ComputedKey)
		return "", ""
	}
	text, err := (&kubeschema.Type{Shape: kubeschema.String}).Scalar(value, c.spelling(at))
	if err == nil && (!CanBeName(text.Text()) || strings.Contains(text.Text(), "*")) {
		err = fmt.Errorf("%.100q is not the name of one object", text.Text())
	}
	if err != nil {
		c.report(at, err)
		return "", ""
	}
	return text.Text(), ""
}

func (p *planner) checkLookupNamespace(lookup *Lookup) {
	hasNoNamespace := p.kind.Scope == kubeschema.Cluster && p.kind.GroupKind != kubeschema.NamespaceKind
	if hasNoNamespace && lookup.Kind.Scope == kubeschema.Namespaced && lookup.Namespace == "" {
		p.reportf(lookup.At, "the request has no namespace in which to find the %s; name one", lookup.Kind)
	}
}

// lookupsOf returns the lookups among the variables of a rule that has been planned, with their Reads.
func lookupsOf(r *Rule, variables []variableSource) []*Lookup {
	var lookups []*Lookup
	for _, variable := range variables {
		if variable.lookup == nil {
			continue
		}
		for read := range r.allReads() {
			if read.Variable == celenv.RuleVariables && read.Path[0].Key == variable.name {
				variable.lookup.addRead(read.Path[1:])
			}
		}
		lookups = append(lookups, variable.lookup)
	}
	return lookups
}

// addRead keeps only the keys that lead to a list, or to a map that an expression loops over.
func (l *Lookup) addRead(path fieldpath.Path) {
	if i := slices.IndexFunc(path, fieldpath.Segment.Items); i >= 0 {
		path = path[:i]
	}
	if !slices.ContainsFunc(l.Reads, func(known fieldpath.Path) bool { return known.ID() == path.ID() }) {
		l.Reads = append(l.Reads, path)
	}
}
