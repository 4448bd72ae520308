// Package patch builds a JSON Patch (RFC 6902) that applies.
//
// Say what the document should hold, and the builder works out the operations:
// an absent or null parent is one "add" at the first missing level, a parent that
// exists is never rewritten, keys are escaped, and edits that cancel out or change
// nothing cost nothing. It knows nothing of Kubernetes, so any webhook can use it.
package patch

import (
	"errors"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/replay"
)

// The reasons that an edit fails.
var (
	// ErrShape is for a path that treats a value as a map or a list when it is not one.
	ErrShape = errors.New("the document has a value of another shape")
	// ErrIndex is for an index with no item.
	ErrIndex = errors.New("index out of range")
	// ErrPath is for the empty path and for empty keys, on which appliers disagree.
	ErrPath = errors.New("neither a path nor a key can be empty")
)

// Builder collects edits to one document. Each edit sees those before it, so an
// index counts the items that the list has by then. Values are encoded as by
// encoding/json.
//
// After an edit fails, later ones do nothing and Patch returns the error. A
// Builder comes from New, and is not safe for concurrent use.
type Builder struct {
	document         []byte
	original, edited *jsontree.Node
	err              error
}

// New returns a builder for a JSON document, which must not change while it is in use.
func New(document []byte) *Builder {
	root, err := jsontree.Parse(document)
	if err == nil && root.Kind() != jsontree.Object && root.Kind() != jsontree.Array {
		err = ErrShape
	}
	return &Builder{document: document, original: root, edited: root, err: err}
}

// Set makes value the value at path. A map replaces the one that is there rather
// than merging with it, and nil is written as null.
func (b *Builder) Set(path Path, value any) {
	b.edit("set", path, func(*jsontree.Node) (*jsontree.Node, error) {
		return jsontree.FromValue(value)
	})
}

// Default is Set for a value that is absent or null. It keeps false, 0 and "".
func (b *Builder) Default(path Path, value any) {
	b.edit("default", path, func(current *jsontree.Node) (*jsontree.Node, error) {
		if !current.IsNull() {
			return current, nil
		}
		return jsontree.FromValue(value)
	})
}

// Append adds an item at the end of the list at path, which it creates if need be.
func (b *Builder) Append(path Path, item any) {
	b.edit("append to", path, func(list *jsontree.Node) (*jsontree.Node, error) {
		return insert(list, len(list.Items()), item)
	})
}

// Insert is Append, but the new item gets the given index.
func (b *Builder) Insert(path Path, index int, item any) {
	b.edit("insert into", path, func(list *jsontree.Node) (*jsontree.Node, error) {
		return insert(list, index, item)
	})
}

// Remove removes the value at path. An absent one is no error, even if an index
// on the way is out of range.
func (b *Builder) Remove(path Path) {
	// An earlier edit's ErrIndex must not be cleared below.
	if b.err != nil {
		return
	}
	b.edit("remove", path, removeValue)
	if errors.Is(b.err, ErrIndex) {
		b.err = nil
	}
}

// Patch returns the net change as a JSON Patch, or nil if there is none. A list
// that gains or loses more than 256 items is replaced whole.
//
// It first applies the patch to the document with evanphx/json-patch and checks
// the result.
func (b *Builder) Patch() ([]byte, error) {
	if b.err != nil {
		return nil, b.err
	}
	edits := jsontree.Diff(b.original, b.edited)
	if len(edits) == 0 {
		return nil, nil
	}
	patch := jsontree.EncodePatch(edits)
	if err := replay.Patch(b.document, patch, b.edited.JSON()); err != nil {
		return nil, err
	}
	return patch, nil
}

func (b *Builder) edit(verb string, path Path, change editor) {
	if b.err != nil {
		return
	}
	edited, err := editDocument(b.edited, path, change)
	if err != nil {
		b.err = fmt.Errorf("%s %q: %w", verb, path, err)
		return
	}
	b.edited = edited
}
