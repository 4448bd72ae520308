package validity

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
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
	// accepted is set if the API server takes the object, which then cannot work. It
	// is part of a problem's identity: an object that came with an accepted problem
	// must not hide a new one, at the same place, for which it would be refused.
	accepted bool
}

func problemAt(path fieldpath.Path, reason string, others ...fieldpath.Path) Problem {
	return Problem{Path: path, Reason: reason, Redacted: reason, Causes: append([]fieldpath.Path{path}, others...)}
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %s", p.Path, p.Reason) }

// EditsBehind returns the edits at the closest of the problem's causes that has any.
func (p Problem) EditsBehind(edits *fieldpath.Index[fieldpath.Path]) []fieldpath.Path {
	for _, cause := range p.Causes {
		if found := edits.Overlapping(cause); len(found) > 0 {
			return found
		}
	}
	return nil
}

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
