package rule

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

const mutationKind = "Mutation"

// Definition is a rule's text and origin, not yet checked.
type Definition struct {
	name  string
	value *jsontree.Node
	// document is nil for a cluster object.
	document *yamlread.Document
	err      error
	deployed bool
}

// FromDocument returns the rule that a document of a file holds.
func FromDocument(document yamlread.Document) Definition {
	return Definition{name: document.Value.Get("metadata", "name").Text(), value: document.Value, document: &document}
}

// FromObject returns the rule that a Mutation holds.
func FromObject(m *v1alpha1.Mutation) Definition {
	value, err := jsontree.FromValue(v1alpha1.Mutation{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: mutationKind},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Namespace: m.Namespace},
		Spec:       m.Spec,
	})
	return Definition{name: m.Name, value: value, err: err}
}

// FromStored returns the Deployed rule of a Mutation in a cluster, given its spec as JSON.
// The API server stores some specs that do not fit the Go type, such as one with an
// integer that is too large. Compiling reports that, so that it concerns this rule alone.
func FromStored(name string, spec []byte) Definition {
	m := &v1alpha1.Mutation{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := json.Unmarshal(spec, &m.Spec); err != nil {
		return Definition{name: name, err: err}
	}
	return FromObject(m).Deployed()
}

// Deployed marks a rule as one that a cluster runs. A CRD can change under such a
// rule, so a custom kind that it does not fit is left out, as long as it fits
// another kind. In any other rule, that is a mistake for its author to mend.
func (d Definition) Deployed() Definition {
	d.deployed = true
	return d
}

// File returns the file or preset that holds the rule, or "" for a Mutation object.
func (d Definition) File() string {
	if d.document == nil {
		return ""
	}
	return d.document.File
}

// Name returns the rule's name, or "" if it has none.
func (d Definition) Name() string { return d.name }

// Kinds returns the kinds that the rule matches or looks up, so that their schemas can be
// fetched before it is compiled. Compiling reports any name that is wrong.
func (d Definition) Kinds() []kubeschema.GroupKind {
	var kinds []kubeschema.GroupKind
	for _, name := range d.value.Get("spec", "match", "kinds").Items() {
		named, _ := kubeschema.ParseKinds(name.Text())
		kinds = append(kinds, named...)
	}
	for _, variable := range d.value.Get("spec", "variables").Items() {
		if kind, err := ParseLookupKind(variable.Get("lookup", "kind").Text()); err == nil {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// KindsOf returns the Kinds of several rules.
func KindsOf(definitions []Definition) []kubeschema.GroupKind {
	var kinds []kubeschema.GroupKind
	for _, d := range definitions {
		kinds = append(kinds, d.Kinds()...)
	}
	return kinds
}

// Problem returns a problem with the value at a place in the Mutation.
func (d Definition) Problem(at jsontree.Pointer, message string) Problem {
	problem := Problem{Rule: d.name, Message: message}
	if d.document != nil {
		problem.File, problem.Line = d.document.File, d.document.LineOf(at)
	}
	node := d.value
	for _, token := range at {
		if node.Kind() == jsontree.Array {
			problem.Path += "[" + token + "]"
		} else if token != "" {
			problem.Path += fieldpath.Segment{Key: token}.String()
		}
		node = node.Child(token)
	}
	problem.Path = strings.TrimPrefix(problem.Path, ".")
	return problem
}

// DuplicateOf returns the problem of a rule that has the name of an earlier one.
func (d Definition) DuplicateOf(first Definition) Problem {
	return d.Problem(jsontree.Pointer{"metadata", "name"}, "duplicate name: it is also used by "+first.origin())
}

func (d Definition) spelling(at jsontree.Pointer) string {
	if d.document == nil {
		return ""
	}
	return d.document.Spelling(at)
}

func (d Definition) origin() string {
	if d.document == nil {
		return "a Mutation object"
	}
	return fmt.Sprintf("%s:%d", d.document.File, d.document.Line)
}
