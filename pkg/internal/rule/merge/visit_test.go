package merge_test

import (
	"errors"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// pathCase is a path into a container, and what becomes of the values that it leads to.
type pathCase struct {
	name   string
	object string
	path   string
	// afterVisit has each of the values replaced with SEEN.
	afterVisit  string
	afterRemove string
}

var pathCases = []pathCase{{
	name:        "a field, whose parents stay when it is removed",
	object:      `{resources: {limits: {cpu: 1}}}`,
	path:        `resources.limits.cpu`,
	afterVisit:  `{resources: {limits: {cpu: SEEN}}}`,
	afterRemove: `{resources: {limits: {}}}`,
}, {
	name:        "every item",
	object:      `{env: [{name: A, value: a}, {name: B}, {name: C, value: c}]}`,
	path:        `env[*].value`,
	afterVisit:  `{env: [{name: A, value: SEEN}, {name: B}, {name: C, value: SEEN}]}`,
	afterRemove: `{env: [{name: A}, {name: B}, {name: C}]}`,
}, {
	name:        "all the items that pass a test",
	object:      `{env: [{name: A}, {name: B}, {name: A}]}`,
	path:        `env[name=A]`,
	afterVisit:  `{env: [SEEN, {name: B}, SEEN]}`,
	afterRemove: `{env: [{name: B}]}`,
}, {
	name:        "a scalar item",
	object:      `{args: [a, b]}`,
	path:        `args[=b]`,
	afterVisit:  `{args: [a, SEEN]}`,
	afterRemove: `{args: [a]}`,
}, {
	name:        "a list's key has its default",
	object:      `{ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}`,
	path:        `ports[protocol=TCP].containerPort`,
	afterVisit:  `{ports: [{containerPort: SEEN}, {containerPort: 53, protocol: UDP}]}`,
	afterRemove: `{ports: [{}, {containerPort: 53, protocol: UDP}]}`,
}, {
	name:        "no other field has a default",
	object:      `{volumeMounts: [{mountPath: /a}]}`,
	path:        `volumeMounts[readOnly=false]`,
	afterVisit:  `{volumeMounts: [{mountPath: /a}]}`,
	afterRemove: `{volumeMounts: [{mountPath: /a}]}`,
}, {
	name:        "an absent path leads to nothing",
	object:      `{name: app}`,
	path:        `env[*].value`,
	afterVisit:  `{name: app}`,
	afterRemove: `{name: app}`,
}, {
	name:        "null is as good as absent",
	object:      `{resources: null}`,
	path:        `resources.limits`,
	afterVisit:  `{resources: null}`,
	afterRemove: `{resources: null}`,
}, {
	name:        "the empty path leads to the value itself",
	object:      `{name: app}`,
	path:        `.`,
	afterVisit:  `SEEN`,
	afterRemove: absent,
}}

func markSeen(*jsontree.Node) (*jsontree.Node, error) { return jsontree.NewString("SEEN"), nil }

func TestVisit(t *testing.T) {
	for _, c := range pathCases {
		t.Run(c.name, func(t *testing.T) {
			object := parse(t, c.object)
			visited, err := merge.Visit(object, container.valueType(t), parsePath(t, c.path), markSeen)
			if err != nil {
				t.Fatal(err)
			}
			wantEdited(t, object, visited, c.afterVisit)
		})
	}
}

func TestRemove(t *testing.T) {
	for _, c := range pathCases {
		t.Run(c.name, func(t *testing.T) {
			object := parse(t, c.object)
			wantEdited(t, object, merge.Remove(object, container.valueType(t), parsePath(t, c.path)), c.afterRemove)
		})
	}
}

func TestAValueOfAnotherShapeFailsVisitButNotRemove(t *testing.T) {
	const text = `{env: [{name: A, valueFrom: none}], args: {}}`
	errorsByPath := map[string]string{
		"env[*].valueFrom.fieldRef": "env[name=A].valueFrom: the rule expects a map where the object has a string",
		"args[*]":                   "args: the rule expects a list where the object has a map",
	}
	for path, want := range errorsByPath {
		t.Run(path, func(t *testing.T) {
			object := parse(t, text)
			_, err := merge.Visit(object, container.valueType(t), parsePath(t, path), markSeen)
			wantError(t, err, want)
			wantEdited(t, object, merge.Remove(object, container.valueType(t), parsePath(t, path)), text)
		})
	}
}

func TestVisitStopsAtTheVisitorsErrorAndSaysWhere(t *testing.T) {
	refuse := func(*jsontree.Node) (*jsontree.Node, error) { return nil, errors.New("refused") }
	object := parse(t, `{env: [{name: A}, {name: B, value: b}, {name: C, value: c}]}`)

	_, err := merge.Visit(object, container.valueType(t), parsePath(t, "env[*].value"), refuse)
	wantError(t, err, "env[name=B].value: refused")
}
