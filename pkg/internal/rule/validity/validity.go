// Package validity finds what would make the API server refuse an object that
// rules have edited, and what it would accept though it cannot work.
//
// The API server's own validation is in k8s.io/kubernetes, which cannot be
// imported. So each file here states the constraints of one concern, such as ports
// or mounts, for the structs of k8s.io/api that they apply to. constraints.go lists
// the concerns, and walk.go applies them to the parts of an object that changed.
// The tests in package oracle compare them with a real API server.
package validity

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Write is one CREATE or UPDATE, whose edited objects are to be checked.
type Write struct {
	Kind    *kubeschema.Kind
	Version kubeschema.Version
	Object  *jsontree.Node
	// OldObject is nil on CREATE.
	OldObject *jsontree.Node
	// PairedOldObject is OldObject with its lists of pod templates arranged to pair up with those
	// of Object. It is needed only if the kind has such lists.
	PairedOldObject *jsontree.Node
	// CRDs, if set, has a custom kind checked against its CRD's schema as well.
	CRDs *CRDValidators

	// These are the problems that Object and OldObject have without any edit. Each
	// is found when it is first needed.
	objectProblems, oldObjectProblems Set
}

// Problems returns the problems of an edited object that Object does not have. The
// rules did not cause the others, and a later webhook may yet mend them.
func (w *Write) Problems(ctx context.Context, edited *jsontree.Node) []Problem {
	problems := w.find(ctx, w.Object, edited)
	if len(problems) == 0 {
		return nil
	}
	if w.objectProblems == nil {
		w.objectProblems = SetOf(w.find(ctx, nil, w.Object))
	}
	problems = slices.DeleteFunc(problems, w.objectProblems.Has)
	return w.withoutStoredProblems(ctx, edited, problems)
}

// assumedMinor is the version of Kubernetes whose validation applies if the
// cluster's is not known. It is the one that the checks are tested against.
const assumedMinor = 34

// find checks the parts of object that differ from original, or all of it if original is nil.
func (w *Write) find(ctx context.Context, original, object *jsontree.Node) []Problem {
	if object == original {
		return nil
	}
	root := w.root(original, object)
	root.walk()
	checkName(root)
	selectorMatchesTemplate(root)
	spellingsAgree(root)
	if w.CRDs != nil && w.Version.Type.OpenAPI != nil {
		w.CRDs.check(ctx, root)
	}
	isUnchecked := func(p Problem) bool { return IsUnchecked(w.Kind, p.Path.MapKeys()) }
	return slices.DeleteFunc(root.report.problems, isUnchecked)
}

func (w *Write) root(original, object *jsontree.Node) *value {
	r := &report{
		kind:             w.Kind,
		oldObject:        w.OldObject,
		minor:            cmp.Or(w.Version.ClusterMinor, assumedMinor),
		partialTemplates: w.partialTemplates(object),
	}
	return &value{report: r, t: w.Version.Type, node: object, original: original}
}
