package merge_test

import (
	"errors"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// changeCase is an edited container, and the two ways to say where it has changed.
type changeCase struct {
	name    string
	before  string
	steps   []step
	changes []string
	leaves  []string
}

var changeCases = []changeCase{{
	name:   "no edit",
	before: `{image: a}`,
	steps:  []step{setStep(`{image: a}`)},
}, {
	name:    "a changed field",
	before:  `{resources: {limits: {cpu: 1, memory: 1Gi}}}`,
	steps:   []step{setStep(`{resources: {limits: {cpu: 2}}}`)},
	changes: []string{`resources.limits.cpu`},
	leaves:  []string{`resources.limits.cpu`},
}, {
	name:    "a new parent is one change, with several leaves",
	before:  `{}`,
	steps:   []step{setStep(`{resources: {limits: {cpu: 1, memory: 1Gi}}}`)},
	changes: []string{`resources`},
	leaves:  []string{`resources.limits.cpu`, `resources.limits.memory`},
}, {
	name:    "each item of a new keyed list is a leaf",
	before:  `{}`,
	steps:   []step{setStep(`{env: [{name: A, value: a}, {name: B}]}`)},
	changes: []string{`env`},
	leaves:  []string{`env[name=A]`, `env[name=B]`},
}, {
	name:    "an unkeyed list is one leaf, and so is an empty map",
	before:  `{}`,
	steps:   []step{setStep(`{args: [a, b], securityContext: {}}`)},
	changes: []string{`args`, `securityContext`},
	leaves:  []string{`args`, `securityContext`},
}, {
	name:    "a new item is one leaf",
	before:  `{env: [{name: A}]}`,
	steps:   []step{setStep(`{env: [{name: B, value: b}]}`)},
	changes: []string{`env[name=B]`},
	leaves:  []string{`env[name=B]`},
}, {
	name:    "a removed item is named, and not the one that took its index",
	before:  `{env: [{name: A}, {name: B}]}`,
	steps:   []step{removeStep(`env[name=A]`)},
	changes: []string{`env[name=A]`},
	leaves:  []string{`env[name=A]`},
}, {
	name:    "a removed parent is one leaf",
	before:  `{resources: {limits: {cpu: 1}}}`,
	steps:   []step{removeStep(`resources`)},
	changes: []string{`resources`},
	leaves:  []string{`resources`},
}}

func TestChanges(t *testing.T) {
	for _, c := range changeCases {
		t.Run(c.name, func(t *testing.T) {
			valueType := container.valueType(t)
			before := parse(t, c.before)
			after := runSteps(t, valueType, before, c.steps)
			wantTexts(t, pathTexts(merge.Changes(valueType, before, after)), c.changes...)
		})
	}
}

func TestPathOfNamesItemsByTheirIdentity(t *testing.T) {
	object := parse(t, `{
		args: [a],
		env: [{name: A}, {name: B, value: b}],
		ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}],
		securityContext: {capabilities: {add: [NET_RAW]}}}`)
	pointersByPath := map[string]jsontree.Pointer{
		"args[*]":                              {"args", "0"},
		"env[name=B].value":                    {"env", "1", "value"},
		"ports[containerPort=53]":              {"ports", "0"},
		"ports[containerPort=53,protocol=UDP]": {"ports", "1"},

		"securityContext.capabilities.add[=NET_RAW]": {"securityContext", "capabilities", "add", "0"},
	}
	for want, pointer := range pointersByPath {
		if got := merge.PathOf(container.valueType(t), object, pointer).String(); got != want {
			t.Errorf("%s has the path %s, want %s", pointer, got, want)
		}
	}
}

func TestAtBuildsOnePathFromTheInsideOut(t *testing.T) {
	cause := errors.New("wrong")
	wantError(t, merge.At(cause), "wrong")

	inner := merge.At(cause, fieldpath.Of("limits", "cpu")...)
	outer := merge.At(inner, fieldpath.Of("resources")...)
	wantError(t, outer, "resources.limits.cpu: wrong")
	if !errors.Is(outer, cause) {
		t.Errorf("the error %v does not wrap its cause", outer)
	}
}
