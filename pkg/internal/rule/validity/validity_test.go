package validity_test

import (
	"encoding/json"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
	"github.com/kubegraft/kubegraft/test/helpers/casefile"
)

// testCase is one entry of a file in testdata. With and Edit are JSON merge patches.
type testCase struct {
	// Object is sent with the changes in With, and rules then make those in Edit.
	Object, With, Edit json.RawMessage
	// Update makes the request an UPDATE that changes nothing by itself.
	Update bool
	// Minor is the cluster's version, if the case is about one.
	Minor int
	// Problem is a part of the only problem. Without it there must be none.
	Problem string
}

func TestProblems(t *testing.T) {
	casefile.Run(t, "testdata/*.yaml", testCase.run)
}

func (c testCase) run(t *testing.T) {
	sent := patched(t, c.Object, c.With)
	gvk := schema.FromAPIVersionAndKind(sent.Get("apiVersion").Text(), sent.Get("kind").Text())
	kind := kubeschema.NewCatalog().Kind(gvk.GroupKind())
	write := validity.Write{Kind: kind, Version: kind.Version(gvk.Version), Object: sent}
	write.Version.ClusterMinor = c.Minor
	if c.Update {
		write.OldObject = sent
	}

	problems := write.Problems(t.Context(), patched(t, sent.JSON(), c.Edit))
	if c.Problem == "" && len(problems) > 0 {
		t.Errorf("got %q, want no problem", problems)
	}
	if c.Problem != "" && (len(problems) != 1 || !strings.Contains(problems[0].Error(), c.Problem)) {
		t.Errorf("got %q, want one problem with %q", problems, c.Problem)
	}
}

func patched(t *testing.T, object, patch []byte) *jsontree.Node {
	t.Helper()
	if patch != nil {
		var err error
		if object, err = jsonpatch.MergePatch(object, patch); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := jsontree.Parse(object)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}
