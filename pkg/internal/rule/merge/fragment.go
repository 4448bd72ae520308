// Package merge writes a piece of an object into the object, guided by its type.
package merge

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// ComputedKey is the only key of a map that stands for an expression's result.
const ComputedKey = "$cel"

// Fragment is a piece of an object, checked against its type. It is an
// expression, or else a scalar, a map or a list according to Kind.
type Fragment struct {
	Type *kubeschema.Type
	Expr *celenv.Expression

	Kind   jsontree.Kind
	Scalar *jsontree.Node
	Fields []Field
	Items  []*Fragment

	// Literal is the whole fragment as JSON, if no part of it is computed.
	Literal *jsontree.Node
}

// Field is one entry of a map in a Fragment.
type Field struct {
	Key   string
	Value *Fragment
}

// Get returns the entry of a map, or nil.
func (f *Fragment) Get(key string) *Fragment {
	if i := slices.IndexFunc(f.Fields, func(field Field) bool { return field.Key == key }); i >= 0 {
		return f.Fields[i].Value
	}
	return nil
}

// LiteralKeys returns the fields of a list item that hold its identity, if none of them is computed.
func (f *Fragment) LiteralKeys(identity *kubeschema.Identity) (keys *jsontree.Node, known bool) {
	if identity == nil || len(identity.Keys) == 0 || f.Expr != nil {
		return nil, false
	}
	for _, key := range identity.Keys {
		field := f.Get(key.Path[0])
		if field == nil {
			continue
		}
		if field.Literal == nil {
			return nil, false
		}
		keys = keys.Put(key.Path[:1], field.Literal)
	}
	return keys, true
}
