package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// holders returns what a form of the object has for each part, or nil where it has nothing.
func (h *History) holders(form *jsontree.Node) []*jsontree.Node {
	return append(h.templates.AppendIn(make([]*jsontree.Node, 0, len(h.parts)), form), form)
}

// edit returns a form of the object with what a function makes of each part. The rest comes
// last, and so is given with the templates as they have been edited.
func (h *History) edit(form *jsontree.Node, edit func(p *part, holder *jsontree.Node) *jsontree.Node) *jsontree.Node {
	form = h.templates.Edit(form, func(i int, template *jsontree.Node) *jsontree.Node { return edit(h.parts[i], template) })
	return edit(h.rest(), form)
}

func (h *History) rest() *part { return h.parts[len(h.parts)-1] }

// templateAt returns the template that a path leads to, or nil.
func (h *History) templateAt(path fieldpath.Path) *part {
	if first := h.parts[0]; first.isTemplate() && first.path.Equal(path) {
		return first // Most objects have no other, and need no index.
	}
	if h.templatesByPath == nil {
		h.templatesByPath = map[fieldpath.ID]*part{}
		for _, p := range h.parts[:len(h.parts)-1] {
			h.templatesByPath[p.path.ID()] = p
		}
	}
	return h.templatesByPath[path.ID()]
}

// partOf returns the part whose record is for an edit at a path. A template that came
// with a list item which a rule added is no part of the user's object, and goes with that item.
func (h *History) partOf(path fieldpath.Path) *part {
	hasSameKey := func(a, b fieldpath.Segment) bool { return a.Key == b.Key }
	for _, podPath := range slices.Backward(h.Kind.PodPaths) {
		if len(podPath) == 0 || len(path) <= len(podPath) || !slices.EqualFunc(path[:len(podPath)], podPath, hasSameKey) {
			continue
		}
		if p := h.templateAt(path[:len(podPath)]); p != nil && p.own != nil {
			return p
		}
	}
	return h.rest()
}

// byPart returns, for each part, those of an object's edits that belong in its record.
func (h *History) byPart(edits []Edit) [][]Edit {
	found := make([][]Edit, len(h.parts))
	for _, edit := range edits {
		p := h.partOf(edit.Path)
		edit.Path = edit.Path[len(p.path):]
		if len(edit.Path) > 0 && p.canRecord(edit.Path) {
			found[p.index] = append(found[p.index], edit)
		}
	}
	return found
}

// splitManifests has, for each of an object's manifests, what it has for each part.
type splitManifests [][]*jsontree.Node

func (h *History) split(ofObject manifests) splitManifests {
	var split splitManifests
	for _, manifest := range ofObject {
		split = append(split, h.holders(h.paired(manifest)))
	}
	return split
}
