// Package validity finds what would make the API server refuse an object that
// rules have edited, and what it would accept though it cannot work.
//
// The API server's own validation is in k8s.io/kubernetes, which cannot be
// imported. So each file here states the constraints of one concern, by the
// struct of k8s.io/api that they apply to, and walk.go applies them to the parts
// of an object that changed. Package oracle holds them to a real API server.
package validity

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Problem is one reason that an object is not valid.
type Problem struct {
	Path fieldpath.Path
	// Reason may quote the object, so it is not for logs.
	Reason string
	// Redacted says as much of Reason as can be said without quoting the object.
	Redacted string
	// Causes has Path, and the other places where an edit can bring the problem about.
	Causes []fieldpath.Path
	// Frozen is set if the value would do in a new object, but an update cannot change it.
	Frozen bool
	// accepted is set if the API server takes the object all the same. An object
	// may come with such a problem, and that must not hide one for which it is refused.
	accepted bool
}

func problemAt(path fieldpath.Path, reason string, others ...fieldpath.Path) Problem {
	return Problem{Path: path, Reason: reason, Redacted: reason, Causes: append([]fieldpath.Path{path}, others...)}
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %s", p.Path, p.Reason) }

// Set holds problems, so as to tell whether another object has the same ones.
type Set map[problemID]bool

type problemID struct {
	path     fieldpath.ID
	reason   string
	accepted bool
}

func (p Problem) id() problemID { return problemID{p.Path.ID(), p.Reason, p.accepted} }

// SetOf returns a set of the problems.
func SetOf(problems []Problem) Set {
	set := Set{}
	for _, p := range problems {
		set[p.id()] = true
	}
	return set
}

// Has reports whether the set has a problem at the same place, for the same reason.
func (s Set) Has(p Problem) bool { return s[p.id()] }

// HasAll reports whether the set has every problem of another.
func (s Set) HasAll(other Set) bool {
	for id := range other {
		if !s[id] {
			return false
		}
	}
	return true
}

// Write is one CREATE or UPDATE, whose edited objects are to be checked.
type Write struct {
	Kind    *kubeschema.Kind
	Version kubeschema.Version
	Object  *jsontree.Node
	// OldObject is nil on CREATE.
	OldObject *jsontree.Node
	// CRDs, if set, has a custom kind checked against its CRD's schema as well.
	CRDs *CRDValidators

	// sentProblems and storedProblems are found when they are first needed.
	sentProblems, storedProblems Set
}

// Problems returns those of an edited object that it did not have as sent. The
// others are not for rules to answer for, and a later webhook may yet mend them.
func (w *Write) Problems(ctx context.Context, edited *jsontree.Node) []Problem {
	problems := w.find(ctx, w.Object, edited)
	if len(problems) == 0 {
		return nil
	}
	if w.sentProblems == nil {
		w.sentProblems = SetOf(w.find(ctx, nil, w.Object))
	}
	problems = slices.DeleteFunc(problems, w.sentProblems.Has)
	if !w.KeepsPod(edited) {
		return problems
	}
	// The edits only put back what is stored. Mending that would restart the pods.
	if w.storedProblems == nil {
		w.storedProblems = SetOf(w.find(ctx, nil, w.OldObject))
	}
	return slices.DeleteFunc(problems, w.storedProblems.Has)
}

// KeepsPod reports whether an update leaves a workload's template, or a Pod's spec, as it is stored.
func (w *Write) KeepsPod(edited *jsontree.Node) bool {
	if w.Kind.Pod(w.OldObject) == nil {
		return false
	}
	path := w.Kind.PodPath
	if w.Kind.GroupKind == kubeschema.PodKind {
		path = []string{"spec"}
	}
	return w.Version.Type.Child(path...).Same(edited.Get(path...), w.OldObject.Get(path...))
}

// assumedMinor is the version of Kubernetes whose validation applies if the
// cluster's is not known. It is the one that the checks are tested against.
const assumedMinor = 34

// find checks the parts of an object that differ from original, which may be nil.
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
	return slices.DeleteFunc(root.report.problems, func(p Problem) bool { return IsUnchecked(w.Kind, p.Path.MapKeys()) })
}

func (w *Write) root(original, object *jsontree.Node) *value {
	r := &report{kind: w.Kind, stored: w.OldObject, minor: cmp.Or(w.Version.ClusterMinor, assumedMinor), overlay: w.isOverlay()}
	return &value{report: r, t: w.Version.Type, node: object, sent: original}
}

// isOverlay reports whether a custom kind's template is only laid over a pod that
// its operator builds. A container that came without an image shows that.
func (w *Write) isOverlay() bool {
	lacksImage := func(container *jsontree.Node) bool { return container.Get("image").IsNull() }
	return !w.Kind.Builtin && slices.ContainsFunc(w.Kind.Pod(w.Object).Get("spec", kubeschema.AppContainers).Items(), lacksImage)
}
