package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// place is a value in the object that a step passes through, writes or removes.
type place struct {
	t       *kubeschema.Type
	current ref
	loops   []loop
	pointer pointer
	// keys has a place for each list of containers that the step works on, or else just one.
	keys footprint
	// source is the part of the Mutation that asks for the edit.
	source jsontree.Pointer
	// isNew is set in a value that is written whole, such as a new list item.
	isNew bool
	// identity is that of the list, if the value is an item that exists.
	identity *kubeschema.Identity
	// container is the one that the value is in, if any.
	container container

	// An edit here or below is made only if both of these hold. They differ in what they mean for missing
	// parents. A default that stands back is not allowed, and must leave no empty parent behind. provided is
	// tested only at the edit itself: it is about values that are there already, or it fails the whole rule.
	allowed, provided expr

	// The rest comes from the field that the value is in.
	field   kubeschema.Field
	support support
	demands validity.Demands
	// entails, if set, adds the operations that must go with a change of this value.
	entails func(changes expr)
}

// container is a container as the step finds it, and what the step writes into it.
type container struct {
	current  ref
	keys     footprint
	fragment *merge.Fragment
	// isInit tests whether it is in initContainers.
	isInit expr
}

func below(at jsontree.Pointer, tokens ...string) jsontree.Pointer { return slices.Concat(at, tokens) }

// child returns the place of a map's entry. It asks nothing about whether that can be edited.
func (p place) child(keys ...string) place {
	p.t = p.t.Child(keys...)
	p.current = p.current.get(keys...)
	p.pointer.rest += jsontree.Pointer(keys).String()
	p.keys = p.keys.child(keys...)
	p.identity, p.entails = nil, nil
	return p
}

// items returns the place of each item of a list that passes a filter, in which the item has the given name.
func (p place) items(name expr, filter func(item ref) expr) place {
	index := expr(fmt.Sprint("i", len(p.loops)))
	item := ref{root: name, nulls: p.current.nulls}
	p.loops = append(slices.Clip(p.loops), loop{over: p.current.or(emptyList), key: index, item: name, filter: filter(item)})
	p.t, p.identity = p.t.Item(), p.t.Identity
	p.current = item
	p.pointer = p.pointer.below(code("string($1)", index))
	return p
}

// itemName returns a name for a list's items that no loop around it has.
func (p place) itemName() expr { return expr(fmt.Sprint("item", len(p.loops))) }

// chosen returns the filter for the items that a segment of a path chooses.
func (p place) chosen(segment fieldpath.Segment) func(item ref) expr {
	return func(item ref) expr {
		var tests []expr
		for _, test := range segment.Tests {
			field := item.get(test.Field...)
			fallback := defaultOfKey(p.t.Identity, test.Field)
			tests = append(tests, hasText(field, p.t.Item().Child(test.Field...), test.Value, fallback))
			if test.Value == "" {
				tests = append(tests, field.has())
			}
		}
		return and(tests...)
	}
}

func defaultOfKey(identity *kubeschema.Identity, path []string) string {
	if identity != nil {
		for _, key := range identity.Keys {
			if slices.Equal(key.Path, path) {
				return key.Default
			}
		}
	}
	return ""
}

// hasText tests the text of a scalar. An absent one has the fallback's.
func hasText(scalar ref, t *kubeschema.Type, text, fallback string) expr {
	value := scalar.or(quote(fallback))
	if t.Shape != kubeschema.String {
		value = code("string($1)", value)
	}
	return equal(value, quote(text))
}

// isPrintable reports whether the API server can write a key in a patch's path, which it quotes as Go does and reads as JSON.
func isPrintable(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return !strconv.IsPrint(r) })
}
