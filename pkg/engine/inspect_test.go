package engine

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestInspect(t *testing.T) {
	deployment := []byte(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {
		"selector": {"matchLabels": {"app": "web"}},
		"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app", "image": "web:1"}]}}}}`)
	const newImage = `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "web:2"}]`
	noRules, err := Compile(nil)
	check(t, err)

	for name, test := range map[string]struct {
		patch   string
		options Options
		held    []Hold
		err     string
	}{
		"a scale": {patch: `[{"op": "add", "path": "/spec/replicas", "value": 2}]`},
		"an image": {
			patch: newImage,
			held:  []Hold{{GuardRollout, "spec.template.spec.containers[name=app].image"}},
		},
		"an image that the user asked for": {patch: newImage, options: Options{AllowRollout: true}},
		"a frozen field": {
			patch: `[{"op": "add", "path": "/spec/selector/matchExpressions", "value": [{"key": "app", "operator": "Exists"}]}]`,
			held:  []Hold{{GuardFrozen, "spec.selector.matchExpressions"}},
		},
		"no such place": {patch: `[{"op": "remove", "path": "/spec/paused"}]`, err: "patch: cannot remove /spec/paused: the document has no such place"},
		"no value":      {patch: `[{"op": "add", "path": "/spec/paused"}]`, err: "patch: cannot add /spec/paused: the operation has no value"},
		"no pointer":    {patch: `[{"op": "remove", "path": "spec"}]`, err: `patch: the path of a "remove" operation must be a JSON Pointer`},
		"a move":        {patch: `[{"op": "move", "from": "/a", "path": "/b"}]`, err: `patch: want an add, a replace or a remove, got a "move" operation`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := New(noRules, test.options).Inspect(t.Context(), newRequest(t, deployment, deployment), []byte(test.patch))
			if (err != nil || test.err != "") && fmt.Sprint(err) != test.err {
				t.Fatalf("got the error %v, want %q", err, test.err)
			}
			if diff := cmp.Diff(Inspection{Held: test.held}, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}

	t.Run("a label that the selector needs", func(t *testing.T) {
		const relabel = `[{"op": "replace", "path": "/spec/template/metadata/labels/app", "value": "api"}]`
		got, err := New(noRules, Options{AllowRollout: true}).Inspect(t.Context(), newRequest(t, deployment, deployment), []byte(relabel))
		check(t, err)
		if got.SelectorErr == nil || got.Held != nil {
			t.Errorf("got %+v, want only a SelectorErr", got)
		}
	})
}
