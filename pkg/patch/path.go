package patch

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Path is a place in a document. It keeps keys and indices apart, so that a
// missing parent is never created with the wrong shape.
type Path struct {
	steps []step
}

// step is a map's key or a list's index.
type step struct {
	// key is also set for an index, to its digits.
	key     string
	index   int
	isIndex bool
}

// Field returns the path through the given keys, which need no escaping.
func Field(keys ...string) Path { return Path{}.Field(keys...) }

// Field returns the path continued through the given keys.
func (p Path) Field(keys ...string) Path {
	steps := slices.Clip(p.steps)
	for _, key := range keys {
		steps = append(steps, step{key: key})
	}
	return Path{steps}
}

// Index returns the path continued to a list's item.
func (p Path) Index(i int) Path {
	item := step{key: strconv.Itoa(i), index: i, isIndex: true}
	return Path{append(slices.Clip(p.steps), item)}
}

func (p Path) hasEmptyKey() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.key == "" })
}

// String returns the path as a JSON Pointer.
func (p Path) String() string {
	pointer := make(jsontree.Pointer, len(p.steps))
	for i, s := range p.steps {
		pointer[i] = s.key
	}
	return pointer.String()
}
