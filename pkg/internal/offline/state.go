package offline

import (
	"context"
	"fmt"
	"io"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// State stands in for what a cluster would hold already. The zero value is an empty cluster.
type State struct {
	// OldPath, if not empty, is a file or directory of stored objects. The request
	// for an object that has one there is an UPDATE.
	OldPath string
	// NamespacePath, if not empty, is a file or directory of Namespace objects.
	NamespacePath string
	// Stdin is read for a path that is StdinPath.
	Stdin io.Reader
	// DefaultNamespace is that of objects that name none. If it is empty, they go
	// to the Namespace at NamespacePath if there is just one, and else to "default".
	DefaultNamespace string
	// NamespaceLabels and NamespaceAnnotations are added to those of every namespace.
	NamespaceLabels, NamespaceAnnotations map[string]string
}

// readState reads the Namespaces before the old objects, because they may settle
// the namespace of an old object that names none.
func (m *Mutator) readState(ctx context.Context, state State) error {
	if state.NamespacePath != "" {
		if err := m.readNamespaces(ctx, state.Stdin, state.NamespacePath); err != nil {
			return err
		}
	}
	if err := m.namespaces.learnOptOuts(m.options.OptOutLabel); err != nil {
		return err
	}
	if state.OldPath != "" {
		return m.readOldObjects(ctx, state.Stdin, state.OldPath)
	}
	return nil
}

func (m *Mutator) readNamespaces(ctx context.Context, stdin io.Reader, path string) error {
	files, err := ReadManifests(ctx, stdin, path)
	if err != nil {
		return err
	}
	names, err := m.namespaces.learn(files, m.reportSlips)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return fmt.Errorf("%s: there is no Namespace object here", path)
	}
	if len(names) == 1 && m.defaultNamespace == "" {
		m.defaultNamespace = names[0]
	}
	return nil
}

func (m *Mutator) reportSlips(document yamlread.Document) { ReportSlips(m.options.Notes, document) }
