package kubeschema

import (
	"maps"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Freeze says what an UPDATE may do to a value. Fields refines it for the
// value's fields, or for those of its items if it is a list. A key that ends in
// "*" stands for every key with that prefix.
type Freeze struct {
	Policy Policy
	// While, if set, must hold of oldObject for Policy to apply.
	// Where it does not hold, Otherwise applies.
	While     *Condition
	Otherwise Policy
	Fields    map[string]*Freeze

	// mutableSince, if not zero, is the minor version of Kubernetes that lifted the restriction.
	mutableSince int
}

// Field returns the refinement for a key, or nil. A nil Freeze has none.
func (f *Freeze) Field(key string) *Freeze {
	if f == nil {
		return nil
	}
	if field := f.Fields[key]; field != nil {
		return field
	}
	for pattern, field := range f.Fields {
		if prefix, ok := strings.CutSuffix(pattern, "*"); ok && strings.HasPrefix(key, prefix) {
			return field
		}
	}
	return nil
}

// Covers reports whether the value that a path leads to is always frozen as a whole. It passes over list items.
func (f *Freeze) Covers(path fieldpath.Path) bool {
	for _, segment := range path {
		if segment.Items() {
			continue
		}
		if f = f.Field(segment.Key); f != nil && f.Policy == Frozen && f.While == nil {
			return true
		}
	}
	return false
}

// HoldsAll reports whether the value that keys lead to is always frozen, with every part of it.
func (f *Freeze) HoldsAll(keys []string) bool {
	isFrozen := false
	for _, key := range keys {
		if f = f.Field(key); f != nil && f.Policy != Inherit {
			isFrozen = f.Policy == Frozen && f.While == nil
		}
	}
	return isFrozen && (f == nil || f.Fields == nil)
}

// Policy is what the API server lets an UPDATE do to a value.
type Policy uint8

// The policies.
const (
	// Inherit takes the policy of the enclosing value, which at the top is Mutable.
	Inherit Policy = iota
	Mutable
	// Frozen cannot change. The API server calls such a field immutable.
	Frozen
	// SetOnce can be given a value if it has none.
	SetOnce
	// SetOrLower is a number that can be given or lowered.
	SetOrLower
	// AddOnly is a list that can gain items.
	AddOnly
	// RemoveOnly is a list that can lose items.
	RemoveOnly
	// IfRequested may change, but that restarts a container, so it counts as
	// frozen unless the request itself changes it.
	IfRequested
)

// Condition holds if the text of the scalar at Path is Value. With Not, it holds
// if the text is anything else. An absent scalar has the text "".
type Condition struct {
	Path  []string
	Value string
	Not   bool
}

// Holds evaluates the condition on an object. A nil Condition always holds.
func (c *Condition) Holds(object *jsontree.Node) bool {
	if c == nil {
		return true
	}
	matches := object.Get(c.Path...).Text() == c.Value
	if c.Not {
		return !matches
	}
	return matches
}

// freezesIn returns a kind's table for a minor version of Kubernetes. If that is
// 0, for unknown, the table has what any version freezes.
func freezesIn(gk GroupKind, clusterMinor int) freezes {
	table := maps.Clone(frozenByKind[gk])
	maps.DeleteFunc(table, func(_ string, freeze Freeze) bool {
		return freeze.mutableSince != 0 && clusterMinor >= freeze.mutableSince
	})
	return table
}

// frozenFields returns the kind's table as a tree.
func frozenFields(gk GroupKind, clusterMinor int) *Freeze {
	table := freezes{"metadata.name": frozen}
	maps.Copy(table, freezesIn(gk, clusterMinor))
	return table.tree()
}

func (table freezes) tree() *Freeze {
	root := &Freeze{}
	for text, freeze := range table {
		path, _ := fieldpath.Parse(text) // The table is constant, and tested.
		keys, _ := path.Keys()
		node := root.ensureField(keys)
		node.Policy = freeze.Policy
		node.While = freeze.While
		node.Otherwise = freeze.Otherwise
	}
	return root
}

// ensureField returns the refinement that keys lead to, and adds any that are missing on the way.
func (f *Freeze) ensureField(keys []string) *Freeze {
	for _, key := range keys {
		if f.Fields == nil {
			f.Fields = map[string]*Freeze{}
		}
		if f.Fields[key] == nil {
			f.Fields[key] = &Freeze{}
		}
		f = f.Fields[key]
	}
	return f
}

// ReadOnly lists the paths that admission cannot change, even on CREATE,
// without the API server refusing the write.
var ReadOnly = [][]string{
	{"apiVersion"}, {"kind"}, {"metadata", "namespace"}, {"metadata", "uid"}, {"metadata", "resourceVersion"},
}
