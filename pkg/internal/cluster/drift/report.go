package drift

import (
	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Report is the outcome of a scan. Its JSON form is what audit -o json prints.
type Report struct {
	Checked  int        `json:"checked"`
	Stale    []Stale    `json:"stale"`
	Failures []Failure  `json:"failures"`
	Unlisted []Unlisted `json:"unlisted"`

	// Notes tell of the rules and kinds that were passed over. They do not count against Clean.
	Notes []string `json:"-"`
}

// Object identifies a live object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Stale is an object that rules would still change.
type Stale struct {
	Object
	// Needs is the greatest need of its Changes.
	Needs   Need     `json:"needs"`
	Changes []Change `json:"changes"`
}

// Change is what one rule would change in one object.
type Change struct {
	Rule  string        `json:"rule"`
	Mode  v1alpha1.Mode `json:"mode"`
	Needs Need          `json:"needs"`
	Paths []string      `json:"paths"`
	// Withdrawn is set if the rule made these edits earlier, and they are now to be taken out.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Failure is an object on which a rule fails.
type Failure struct {
	Object
	Reason string `json:"reason"`
}

// Unlisted is a kind whose objects could not be listed.
type Unlisted struct {
	// Kind is as a rule names it.
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

// newReport makes the lists, so that JSON has [] and not null for those that stay empty.
func newReport() *Report {
	return &Report{Stale: []Stale{}, Failures: []Failure{}, Unlisted: []Unlisted{}}
}

func identify(object *jsontree.Node) Object {
	return Object{
		APIVersion: object.Get("apiVersion").Text(),
		Kind:       object.Get("kind").Text(),
		Namespace:  object.Get("metadata", "namespace").Text(),
		Name:       object.Get("metadata", "name").Text(),
	}
}

func (r *Report) add(object Object, found *findings) {
	if len(found.changes) > 0 {
		stale := Stale{Object: object, Changes: found.changes}
		for _, change := range found.changes {
			stale.Needs = greater(stale.Needs, change.Needs)
		}
		r.Stale = append(r.Stale, stale)
	}
	for _, reason := range found.failures {
		r.Failures = append(r.Failures, Failure{Object: object, Reason: reason})
	}
}

// Clean reports whether everything was checked and found in line with the rules.
func (r *Report) Clean() bool { return len(r.Stale)+len(r.Failures)+len(r.Unlisted) == 0 }
