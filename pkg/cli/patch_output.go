package cli

import (
	"io"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
)

// updateStatus returns the words that follow the object's name, such as "patched after 1 conflict".
func updateStatus(update cluster.Update, dryRun cluster.DryRun) string {
	status := "patched"
	if update.Patch == nil {
		status = "unchanged"
	} else if jsontree.Equal(update.Stored, update.Object) {
		status = "unchanged: the API server took the patch, but kept none of it"
	}
	if update.Conflicts > 0 {
		status += " after " + count(update.Conflicts, "conflict")
	}
	if dryRun != cluster.DryRunNone {
		status += " (" + string(dryRun) + " dry run)"
	}
	return status
}

func writeUpdate(out io.Writer, format string, object cluster.Reference, update cluster.Update) error {
	if format == formatDiff {
		return writeUpdateDiff(out, object, update)
	}
	text, err := formatUpdate(format, update)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

func formatUpdate(format string, update cluster.Update) ([]byte, error) {
	switch {
	case format == formatJSON:
		return indentJSON(withoutManagedFields(update.Object)), nil
	case format == formatYAML:
		return toYAML(withoutManagedFields(update.Object))
	case update.Patch == nil:
		return patchLine([]byte("[]")), nil
	default:
		return patchLine(update.Patch), nil
	}
}

func writeUpdateDiff(out io.Writer, object cluster.Reference, update cluster.Update) error {
	before, err := toYAML(withoutManagedFields(update.Stored))
	if err != nil {
		return err
	}
	after, err := toYAML(withoutManagedFields(update.Object))
	if err != nil {
		return err
	}
	file := &yamledit.File{Name: object.String(), Data: before}
	file.Rewrite(after)
	return writeDiffs(out, file)
}

// withoutManagedFields returns an object's text as kubectl shows it.
func withoutManagedFields(object *jsontree.Node) []byte {
	return object.Put([]string{"metadata", "managedFields"}, nil).JSON()
}
