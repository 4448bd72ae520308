package drift

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Report is the outcome of a scan. Its JSON form is what audit -o json prints.
type Report struct {
	Checked  int        `json:"checked"`
	Stale    []Stale    `json:"stale"`
	Failures []Failure  `json:"failures"`
	Unlisted []Unlisted `json:"unlisted"`

	notes []string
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

func identify(object *jsontree.Node) Object {
	metadata := object.Get("metadata")
	return Object{object.Get("apiVersion").Text(), object.Get("kind").Text(), metadata.Get("namespace").Text(), metadata.Get("name").Text()}
}

func (r *Report) add(object Object, changes []Change, failures []string) {
	stale := Stale{Object: object, Changes: changes}
	for _, change := range changes {
		stale.Needs = greater(stale.Needs, change.Needs)
	}
	if len(changes) > 0 {
		r.Stale = append(r.Stale, stale)
	}
	for _, reason := range failures {
		r.Failures = append(r.Failures, Failure{object, reason})
	}
}

// Clean reports whether everything was checked and found in line with the rules.
func (r *Report) Clean() bool { return len(r.Stale)+len(r.Failures)+len(r.Unlisted) == 0 }

// WriteTable writes a row for each stale object, and nothing if there is none.
func (r *Report) WriteTable(out io.Writer) error {
	if len(r.Stale) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tKIND\tNAME\tNEEDS\tRULES")
	for _, stale := range r.Stale {
		rules := make([]string, len(stale.Changes))
		for i, change := range stale.Changes {
			if rules[i] = change.Rule; change.Mode == v1alpha1.ModeAudit {
				rules[i] += "(Audit)"
			}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", cmp.Or(stale.Namespace, "-"), stale.Kind, stale.Name, stale.Needs, strings.Join(rules, ","))
	}
	return table.Flush()
}

// WriteNotes writes what could not be checked, and a summary.
func (r *Report) WriteNotes(notes io.Writer) {
	for _, note := range r.notes {
		fmt.Fprintln(notes, "note:", note)
	}
	for _, f := range r.Failures {
		fmt.Fprintf(notes, "warning: %s %s: %s\n", f.Kind, strings.TrimPrefix(f.Namespace+"/"+f.Name, "/"), f.Reason)
	}
	for _, u := range r.Unlisted {
		fmt.Fprintf(notes, "warning: %s was not checked: %s\n", u.Kind, u.Reason)
	}
	summary := fmt.Sprintf("%d checked, %d stale", r.Checked, len(r.Stale))
	if len(r.Unlisted) > 0 {
		summary += fmt.Sprintf("; incomplete, since %d of the kinds could not be listed", len(r.Unlisted))
	}
	fmt.Fprintln(notes, summary)
}
