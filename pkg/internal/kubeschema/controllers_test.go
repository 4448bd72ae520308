package kubeschema_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func TestController(t *testing.T) {
	for owners, want := range map[string]string{
		`[{"uid": "a"}, {"uid": "b", "controller": false}, {"uid": "c", "controller": true}]`: "c",
		`[{"uid": "a"}]`: "",
	} {
		object, err := jsontree.Parse([]byte(`{"metadata": {"ownerReferences": ` + owners + `}}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := kubeschema.Controller(object).Get("uid").Text(); got != want {
			t.Errorf("among %s, the controller has the uid %q, want %q", owners, got, want)
		}
	}
}
