package offline

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestOnlyPipelineAnnotationsAreRestored(t *testing.T) {
	before, err := jsontree.Parse([]byte(`{"metadata":{"annotations":{"mine":"x","config.k8s.io/id":"1"}}}`))
	testenv.Must(t, err)
	for after, want := range map[string]string{
		`{"metadata":{"annotations":{"config.k8s.io/id":"1"}}}`: noPatch,
		`{"metadata":{"annotations":{"config.k8s.io/id":"2"}}}`: `[{"op":"replace","path":"/metadata/annotations/config.k8s.io~1id","value":"1"}]`,
		`{"metadata":{}}`: `[{"op":"add","path":"/metadata/annotations","value":{"config.k8s.io/id":"1"}}]`,
	} {
		edits, err := restorePipelineAnnotations(before, []byte(after))
		testenv.Must(t, err)
		if got := string(jsontree.EncodePatch(edits)); got != want {
			t.Errorf("after %s: got %s, want %s", after, got, want)
		}
	}
}
