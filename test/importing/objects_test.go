package importing_test

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// An object is a JSON object, with its integers as int64.
type object = map[string]any

// inputs are the requests that both tools get, and the cluster that they get them in.
type inputs struct {
	// objects are sent one by one. No two have the same kind, namespace and name.
	objects []object
	// namespaces has the Namespace of every object.
	namespaces []object
	// stored are further objects for a policy to look up.
	stored []object
	user   string
	groups []string
	// update makes each request an UPDATE that changes nothing, which is the only one that the Kyverno CLI can make.
	update bool
}

// A result is what a tool made of one object. With a failure, the object may be nil.
type result struct {
	object  object
	failure string
}

func accessors(o object) *unstructured.Unstructured { return &unstructured.Unstructured{Object: o} }

// objectID is NAMESPACE/KIND/NAME, as the Kyverno CLI writes it.
func objectID(o object) string {
	u := accessors(o)
	return u.GetNamespace() + "/" + u.GetKind() + "/" + u.GetName()
}

// decodeObjects reads YAML documents, or a stream of JSON values, and passes over empty ones.
func decodeObjects(text string) ([]object, error) {
	var objects []object
	decoder := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		if len(raw) == 0 {
			continue
		}
		var o object
		if err := utiljson.Unmarshal(raw, &o); err != nil {
			return nil, err
		}
		if len(o) > 0 {
			objects = append(objects, o)
		}
	}
}

func parseObjects(t *testing.T, text string) []object {
	t.Helper()
	objects, err := decodeObjects(text)
	testenv.Must(t, err)
	return objects
}

// writeObjects writes a YAML file in which object i is on line 2i+2.
func writeObjects(t *testing.T, dir, name string, objects ...object) {
	t.Helper()
	var text strings.Builder
	for _, o := range objects {
		text.WriteString("---\n" + compactJSON(o) + "\n")
	}
	testenv.WriteFile(t, filepath.Join(dir, name), text.String())
}

// compactJSON is for JSON values, which always encode.
func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

// eachObjectIn visits every JSON object in a value, parents first.
func eachObjectIn(value any, visit func(object)) {
	switch value := value.(type) {
	case object:
		visit(value)
		for _, member := range value {
			eachObjectIn(member, visit)
		}
	case []any:
		for _, item := range value {
			eachObjectIn(item, visit)
		}
	}
}
