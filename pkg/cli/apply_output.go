package cli

import (
	"fmt"
	"io"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
)

// applyOutput gathers what apply prints. With no format it prints nothing.
type applyOutput struct {
	format string
	// values holds the output of the formats that do not come from the files' text.
	values  []byte
	changed []string
}

func (o *applyOutput) add(revision yamledit.Revision, outcomes []outcome) {
	if o.format == formatJSON {
		o.values = append(o.values, indentJSON(revision.Value.JSON())...)
	}
	for _, outcome := range outcomes {
		if o.format == formatPatch {
			o.values = append(o.values, patchLine(jsontree.EncodePatch(outcome.edits))...)
		}
		if len(outcome.edits) > 0 {
			o.changed = append(o.changed, outcome.object.Locate())
		}
	}
}

func (o *applyOutput) nameChanged(notes io.Writer, written bool) {
	verb := "would change"
	if written {
		verb = "changed"
	}
	for _, object := range o.changed {
		fmt.Fprintln(notes, object, verb)
	}
}

func (o *applyOutput) write(out io.Writer, files []*yamledit.File) error {
	switch o.format {
	case formatDiff:
		return writeDiffs(out, files...)
	case formatYAML:
		o.values = yamledit.Join(files)
	}
	_, err := out.Write(o.values)
	return err
}
