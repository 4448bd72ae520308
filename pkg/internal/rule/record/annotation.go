package record

import (
	"bytes"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var (
	annotationsPath = []string{"metadata", "annotations"}
	annotationPath  = []string{"metadata", "annotations", v1alpha1.EditsAnnotation}
)

// MayBeIn reports whether the text of an object may have a record anywhere in it. It spares most requests any more work.
func MayBeIn(object []byte) bool { return bytes.Contains(object, []byte(v1alpha1.EditsAnnotation)) }

// annotationOf returns the text of the record that an object or a pod template has, or "".
func annotationOf(holder *jsontree.Node) string { return holder.Get(annotationPath...).Text() }

// withoutAnnotation takes the record out, and the map of annotations too if it held nothing else.
func withoutAnnotation(holder *jsontree.Node) *jsontree.Node {
	switch {
	case holder.Get(annotationPath...) == nil:
		return holder
	case len(holder.Get(annotationsPath...).Members()) == 1:
		return holder.Put(annotationsPath, nil)
	default:
		return holder.Put(annotationPath, nil)
	}
}

// withAnnotation returns holder with a record or, if text is nil, with none.
func withAnnotation(holder, text *jsontree.Node) *jsontree.Node {
	if text == nil {
		return withoutAnnotation(holder)
	}
	return holder.Put(annotationPath, text)
}

// roomForOthers is left free for the annotations that controllers and nodes add to a template's Pods.
const roomForOthers = 4 << 10

// roomIn returns how long a record may be beside the other annotations that holder has.
func roomIn(holder *jsontree.Node) int {
	room := apivalidation.TotalAnnotationSizeLimitB - roomForOthers - len(v1alpha1.EditsAnnotation)
	if holder.Get(annotationsPath...).Size() <= room-MaxSize {
		// They fit even with their escapes. To unquote a last applied configuration shows in BenchmarkHandler, in test/bench.
		return MaxSize
	}
	for _, annotation := range withoutAnnotation(holder).Get(annotationsPath...).Members() {
		room -= len(annotation.Key) + len(annotation.Value.Text())
	}
	return min(room, MaxSize)
}

// A custom object is searched for templates only this far, and only until this many paths are found.
const (
	maxTemplateDepth = 12
	maxTemplatePaths = 8
)

// WithRecordedTemplates adds to the descriptions of a custom kind one for each further place where an object has a template with a record.
func WithRecordedTemplates(catalog *kubeschema.Catalog, kinds []*kubeschema.Kind, object *jsontree.Node) []*kubeschema.Kind {
	if kinds[0].Builtin {
		return kinds
	}
	for _, path := range TemplatePaths(object) {
		if !slices.ContainsFunc(kinds, func(kind *kubeschema.Kind) bool { return kind.TemplatePath().Equal(path) }) {
			kinds = append(kinds, catalog.KindInRequest(kinds[0].GroupKind, path))
		}
	}
	return kinds
}

// TemplatePaths returns the places below the top of an object that have a record, with [*] for each list on
// the way. That is the only way to find a custom kind's template once the rule that named its path is gone.
func TemplatePaths(object *jsontree.Node) []fieldpath.Path {
	var paths []fieldpath.Path
	var search func(path fieldpath.Path, node *jsontree.Node)
	search = func(path fieldpath.Path, node *jsontree.Node) {
		if len(path) > maxTemplateDepth || len(paths) == maxTemplatePaths {
			return
		}
		if len(path) > 0 && annotationOf(node) != "" {
			if !slices.ContainsFunc(paths, path.Equal) {
				paths = append(paths, slices.Clone(path))
			}
			return
		}
		for _, item := range node.Items() {
			search(append(path, fieldpath.Segment{}), item)
		}
		for _, m := range node.Members() {
			// In a path, an empty key would stand for list items.
			if m.Key != "metadata" && m.Key != "status" && m.Key != "" {
				search(append(path, fieldpath.Segment{Key: m.Key}), m.Value)
			}
		}
	}
	search(make(fieldpath.Path, 0, maxTemplateDepth+1), object)
	return paths
}
