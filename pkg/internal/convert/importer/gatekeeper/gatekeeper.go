// Package gatekeeper converts Gatekeeper's mutators: Assign, AssignImage, AssignMetadata and ModifySet.
//
// Each mutator has a location, and an edit that it makes there. The way to the location is the
// same for all four, and is in walk.go. Each edit has a file of its own.
package gatekeeper

import (
	"cmp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The kinds of mutator.
const (
	assignKind         = "Assign"
	assignImageKind    = "AssignImage"
	assignMetadataKind = "AssignMetadata"
	modifySetKind      = "ModifySet"
)

// orderOf keeps Gatekeeper's order, which is by kind and then by name. It does not depend
// on the other mutators of the input, so that rules which were imported apart keep it too.
func orderOf(kind string) int32 {
	const gap = 10
	return gap * int32(slices.Index([]string{assignKind, assignImageKind, assignMetadataKind, modifySetKind}, kind))
}

// mutator is what a document says to do to each object that it matches.
type mutator struct {
	spec     draft.Field
	location location
	tests    pathTests
	edit     edit
}

// edit is what one kind of mutator does at its location.
type edit interface {
	// check refuses an edit that does not fit the type of its location.
	check(t *kubeschema.Type)
	// created returns what the location gets where nothing is there, or nil if that is of no use.
	created(t *kubeschema.Type) celsyntax.Expr
	// addSteps adds the steps for a location that ends in a map's field, and may have a value already.
	addSteps(w *walk, at place)
}

// Convert describes the edits of a mutator. It refuses through the mutator's fields.
func Convert(source draft.Field, catalog *kubeschema.Catalog) draft.Policy {
	const longestName = 63
	kind, name := source.Get("kind").Text(), source.Get("metadata", "name")
	policy := draft.Policy{
		Name:        name.Text(),
		Description: source.Get("metadata", "annotations", "description").Text(),
		Tool:        "Gatekeeper", Settles: true,
		Numbered: true,
		Order:    orderOf(kind),
	}
	if len(name.Text()) > longestName {
		name.Malformed("Gatekeeper accepts no name of more than 63 characters")
	}
	source.Only("apiVersion", "kind", "metadata", "spec", "status")
	spec := source.Get("spec")
	criteria := readMatch(spec.Get("match"))
	l := readLocation(spec.Get("location"))
	var selections []selection
	if kind == assignMetadataKind {
		spec.Only("match", "location", "parameters")
		selections = criteria.selectByKinds(catalog)
	} else {
		spec.Only("applyTo", "match", "location", "parameters")
		selections = criteria.selectByApplyTo(spec.Get("applyTo"), l, catalog)
	}
	m := readMutator(kind, spec, l, selections)
	if source.Err() == nil {
		policy.Rules = m.rules(selections)
	}
	return policy
}

func readMutator(kind string, spec draft.Field, l location, selections []selection) mutator {
	m := mutator{spec: spec, location: l}
	if spec.Err() != nil {
		return m
	}
	parameters := spec.Get("parameters")
	if kind == assignMetadataKind {
		parameters.Only("assign")
		checkMetadataLocation(spec.Get("location"), m.location)
		m.tests = pathTests{absent: len(m.location)}
	} else {
		checkOtherLocation(kind, spec.Get("location"), m.location)
		m.tests = readPathTests(parameters.Get("pathTests"), m.location)
	}
	switch kind {
	case assignImageKind:
		m.edit = readImageEdit(parameters, m.tests)
	case modifySetKind:
		m.edit = readSetEdit(parameters, m.tests)
	default:
		parameters.Only("assign", "pathTests")
		m.edit = readAssignment(parameters.Get("assign"), m.location, selections)
	}
	return m
}

// rules returns one for each selection that has the location. Package draft joins those that it can.
func (m mutator) rules(selections []selection) []draft.Rule {
	var rules []draft.Rule
	var notes []string
	var firstLack error
	for _, s := range selections {
		if err := m.location.lookUp(s.objectType); err != nil {
			// The API server drops a field that the kind lacks, so Gatekeeper's edit of such an object comes to nothing.
			notes = append(notes, "The mutator also names "+s.kind.Kind+", which has no such field.")
			firstLack = cmp.Or(firstLack, err)
			continue
		}
		w := walk{mutator: m, selection: s}
		w.rule.Source = m.spec
		w.addSteps()
		rules = append(rules, w.rule)
	}
	if len(rules) == 0 {
		m.spec.Get("location").Malformed(firstLack.Error())
		return nil
	}
	rules[0].Notes = slices.Concat(rules[0].Notes, notes)
	return rules
}
