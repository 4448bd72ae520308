package fieldpath

import (
	"slices"
)

// ID is equal for two segments, or two paths, just when they name the same place.
type ID string

// ID returns the segment's ID.
func (s Segment) ID() ID { return Path{s}.ID() }

// ID returns the path's ID.
func (p Path) ID() ID {
	var id []byte
	for _, segment := range p {
		id = segment.appendText(id, segment.Nth != 0)
	}
	return ID(id)
}

// Index files values by path. Its zero value is empty, and so is a nil one.
type Index[T any] struct {
	// here has the values that were filed at this very place.
	here []T
	// within has those, and all that were filed below it.
	within []T
	below  map[ID]*Index[T]
}

// IndexOf returns an index that has each of some paths filed under itself.
func IndexOf(paths []Path) *Index[Path] {
	index := &Index[Path]{}
	for _, path := range paths {
		index.Add(path, path)
	}
	return index
}

// Add files a value.
func (x *Index[T]) Add(path Path, value T) {
	x.within = append(x.within, value)
	if len(path) == 0 {
		x.here = append(x.here, value)
		return
	}
	if x.below == nil {
		x.below = map[ID]*Index[T]{}
	}
	id := path[0].ID()
	if x.below[id] == nil {
		x.below[id] = &Index[T]{}
	}
	x.below[id].Add(path[1:], value)
}

// Below returns the part of the index that a path leads to, or nil.
func (x *Index[T]) Below(path ...Segment) *Index[T] {
	for _, segment := range path {
		if x == nil {
			return nil
		}
		x = x.below[segment.ID()]
	}
	return x
}

// Here returns the values that were filed under the empty path.
func (x *Index[T]) Here() []T {
	if x == nil {
		return nil
	}
	return x.here
}

// Overlapping returns the values that were filed on, above or below a path.
func (x *Index[T]) Overlapping(path Path) []T {
	var found []T
	for _, segment := range path {
		found = append(found, x.Here()...)
		x = x.Below(segment)
	}
	if x == nil {
		return found
	}
	return slices.Concat(found, x.within)
}
