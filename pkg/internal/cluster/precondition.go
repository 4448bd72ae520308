package cluster

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

var versionPath = jsontree.Pointer{"metadata", "resourceVersion"}

func resourceVersion(object *jsontree.Node) string { return object.Get(versionPath...).Text() }

// withPrecondition returns the patch of a change, which now ends by setting the
// resourceVersion that it was made for. The API server takes that as a precondition.
func withPrecondition(change Change, stored *jsontree.Node) ([]byte, error) {
	ownVersion := resourceVersion(change.Object)
	if ownVersion != "" && ownVersion != resourceVersion(stored) {
		return nil, fmt.Errorf("the patch is for resourceVersion %s, but the object is at %s", ownVersion, resourceVersion(stored))
	}
	// To the API server, a replace also adds a key that the patch has removed.
	precondition := operation{Op: "replace", Path: versionPath.String(), Value: stored.Get(versionPath...).JSON()}
	return appendOperation(change.Patch, precondition)
}

func appendOperation(patch []byte, last operation) ([]byte, error) {
	// Decoding drops unknown members, which strict validation would refuse.
	var operations []operation
	if err := json.Unmarshal(patch, &operations); err != nil {
		return nil, err
	}
	return json.Marshal(append(operations, last), jsontext.PreserveRawStrings(true))
}

type operation struct {
	Op    string         `json:"op"`
	From  jsontext.Value `json:"from,omitzero"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitzero"`
}
