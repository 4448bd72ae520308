package offline

import (
	"context"
	"fmt"
	"io"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// oldObjects are the objects that the cluster is supposed to have stored. The zero value has none.
type oldObjects struct {
	// file is the first that they were read from, or empty if none were asked for.
	file string
	byID map[objectID]*jsontree.Node
	used bool
}

// use returns the old object for a request, or nil if there is none.
func (o *oldObjects) use(id objectID) *jsontree.Node {
	oldObject, found := o.byID[id]
	if found {
		o.used = true
	}
	return oldObject
}

func (m *Mutator) readOldObjects(ctx context.Context, stdin io.Reader, path string) error {
	files, err := ReadManifests(ctx, stdin, path)
	if err != nil {
		return err
	}
	byID := map[objectID]*jsontree.Node{}
	for object, err := range objectsIn(files, m.reportSlips) {
		if err != nil {
			return err
		}
		id, err := m.identify(object.Value)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
		}
		if _, found := byID[id]; found {
			return fmt.Errorf("%s is stored twice; keep one copy among the old objects", object.Locate())
		}
		byID[id] = withNamespace(object.Value, id.namespace)
	}
	m.oldObjects = oldObjects{file: files[0].Name, byID: byID}
	return nil
}

// CheckOldObjectsUsed is to be called after the last file. If old objects were
// given but no input had one, then every request was a CREATE, and its result
// must not pass for that of the UPDATE that the user asked to see.
func (m *Mutator) CheckOldObjectsUsed() error {
	if m.oldObjects.file != "" && !m.oldObjects.used {
		return fmt.Errorf("%s: no object here has the kind, namespace and name of one in the input", m.oldObjects.file)
	}
	return nil
}
