package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/time/rate"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/drift"
)

func writeAuditJSON(out io.Writer, report *drift.Report) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// writeAuditTable writes a row for each stale object, and nothing if there is none.
func writeAuditTable(out io.Writer, report *drift.Report) error {
	if len(report.Stale) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tKIND\tNAME\tNEEDS\tRULES")
	for _, stale := range report.Stale {
		var rules []string
		for _, change := range stale.Changes {
			name := change.Rule
			if change.Mode == v1alpha1.ModeAudit {
				name += "(Audit)"
			}
			if change.Withdrawn {
				name += "(withdrawn)"
			}
			rules = append(rules, name)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", cmp.Or(stale.Namespace, "-"), stale.Kind, stale.Name, stale.Needs, strings.Join(rules, ","))
	}
	return table.Flush()
}

// writeAuditNotes writes what could not be checked, and a summary.
func writeAuditNotes(notes io.Writer, report *drift.Report) {
	for _, note := range report.Notes {
		fmt.Fprintln(notes, "note:", note)
	}
	for _, failure := range report.Failures {
		name := failure.Name
		if failure.Namespace != "" {
			name = failure.Namespace + "/" + name
		}
		fmt.Fprintf(notes, "warning: %s %s: %s\n", failure.Kind, name, failure.Reason)
	}
	for _, unlisted := range report.Unlisted {
		fmt.Fprintf(notes, "warning: %s was not checked: %s\n", unlisted.Kind, unlisted.Reason)
	}
	summary := fmt.Sprintf("%d checked, %d stale", report.Checked, len(report.Stale))
	if len(report.Unlisted) > 0 {
		summary += fmt.Sprintf("; incomplete, since %d of the kinds could not be listed", len(report.Unlisted))
	}
	fmt.Fprintln(notes, summary)
}

// progress is a line on a terminal that is written over as a scan goes on.
type progress struct {
	terminal io.Writer
	pace     rate.Sometimes
}

const eraseLine = "\r\x1b[K"

func newProgress(notes io.Writer) *progress {
	if !isTerminal(notes) {
		notes = io.Discard
	}
	return &progress{terminal: notes, pace: rate.Sometimes{Interval: 100 * time.Millisecond}}
}

func (p *progress) show(resource cluster.Resource, sofar *drift.Report) {
	p.pace.Do(func() {
		fmt.Fprintf(p.terminal, "%s%s: %d checked, %d stale", eraseLine, resource.Plural, sofar.Checked, len(sofar.Stale))
	})
}

func (p *progress) erase() { fmt.Fprint(p.terminal, eraseLine) }
