// Package repair mends a hand-written JSON Patch so that it applies to a given
// object. It mends only what has a single meaning, and says what it did.
package repair

import (
	"errors"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

const (
	// maxOperations and maxCopiedBytes are the API server's own limits on a patch.
	maxOperations  = 10_000
	maxCopiedBytes = 3 << 20
	maxPathDepth   = 100
)

// Result is a patch that applies.
type Result struct {
	// Patch is the text that was given, if that was JSON and needed no mending.
	Patch []byte
	// Object is the object as Patch leaves it.
	Object *jsontree.Node
	// Notes are lines: one that names an operation, then its mends and warnings.
	Notes []string
}

// Patch mends patch for object, and proves the result by replaying it. An error
// names the operation at fault.
func Patch(object *jsontree.Node, patch yamlread.Document, catalog *kubeschema.Catalog) (Result, error) {
	if err := checkInput(object, patch); err != nil {
		return Result{}, err
	}
	written, isJSON := asTyped(patch)
	m := mender{source: patch, input: written.Items(), object: object, root: hintFor(object, catalog)}
	for i := range m.input {
		m.index = i
		m.noted = false
		if err := m.mend(m.written(i)); err != nil {
			return Result{}, m.blame(i, err)
		}
	}
	if len(m.output) > maxOperations {
		return Result{}, fmt.Errorf("%s: once mended, the patch has more than %d operations, which the API server refuses", patch.File, maxOperations)
	}
	mended := encode(m.output)
	if isJSON && !m.mended {
		mended = written.JSON()
	}
	if err := replay(object, mended, m.object); err != nil {
		return Result{}, m.blameReplay(object, err)
	}
	return Result{Patch: mended, Object: m.object, Notes: m.notes}, nil
}

// Object returns the object in a document, spelt as a test in a patch must
// spell it: JSON as it was typed, and YAML as the API server would encode it.
func Object(document yamlread.Document) (*jsontree.Node, error) {
	if object, isJSON := asTyped(document); isJSON {
		return object, nil
	}
	return jsontree.Parse(escapeHTML(document.Value.JSON()))
}

// asTyped returns a document's value, which keeps its own bytes if it is JSON.
func asTyped(document yamlread.Document) (value *jsontree.Node, isJSON bool) {
	if value, err := jsontree.Parse(document.Source.Text); err == nil {
		return value, true
	}
	return document.Value, false
}

func checkInput(object *jsontree.Node, patch yamlread.Document) error {
	switch {
	case !object.IsCollection():
		return errors.New("the object must be a map or a list, not " + object.Kind().String())
	case patch.Value.Kind() != jsontree.Array:
		return fmt.Errorf(`%s:%d: a JSON Patch is a list of operations, as in [{"op": "add", "path": "/a", "value": 1}], not %s`,
			patch.File, patch.Line, patch.Value.Kind())
	case len(patch.Value.Items()) > maxOperations:
		return fmt.Errorf("%s: the patch has more than %d operations, which the API server refuses", patch.File, maxOperations)
	}
	return nil
}
