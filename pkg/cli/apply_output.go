package cli

import (
	"bufio"
	"fmt"
	"io"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

// applyOutput gathers what apply prints.
type applyOutput struct {
	// format is empty if nothing is to be printed.
	format string
	// files hold their own edits, and give the formats yaml and diff.
	files []*yamledit.File
	// values has each document for the format json. They are indented only as they are printed.
	values [][]byte
	// patches is the text of the format patch.
	patches []byte
	// changed locates each object that has edits.
	changed []string
}

func (o *applyOutput) add(result offline.Result) {
	if o.format == formatJSON {
		o.values = append(o.values, result.Value.JSON())
	}
	for _, outcome := range result.Outcomes {
		if o.format == formatPatch {
			o.patches = append(o.patches, patchLine(jsontree.EncodePatch(outcome.Edits))...)
		}
		if len(outcome.Edits) > 0 {
			o.changed = append(o.changed, outcome.Object.Locate())
		}
	}
}

func (o *applyOutput) listChanged(notes io.Writer, verb string) {
	for _, object := range o.changed {
		fmt.Fprintln(notes, object, verb)
	}
}

func (o *applyOutput) write(out io.Writer) error {
	switch o.format {
	case formatDiff:
		return writeDiffs(out, o.files...)
	case formatYAML:
		_, err := out.Write(yamledit.Join(o.files))
		return err
	case formatJSON:
		return writeIndented(out, o.values)
	default:
		_, err := out.Write(o.patches)
		return err
	}
}

func writeIndented(out io.Writer, values [][]byte) error {
	buffered := bufio.NewWriter(out)
	for _, value := range values {
		_, _ = buffered.Write(indentJSON(value)) // Flush reports the first error.
	}
	return buffered.Flush()
}
