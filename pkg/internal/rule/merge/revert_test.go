package merge_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

func TestRevert(t *testing.T) {
	cases := []struct {
		name   string
		before string
		steps  []step
		revert []string
		want   string
	}{{
		name:   "with no paths, every edit stays",
		before: `{image: old}`,
		steps:  []step{setStep(`{image: new}`)},
		want:   `{image: new}`,
	}, {
		name:   "a changed value and a removed one come back, and other edits stay",
		before: `{image: old, workingDir: /old}`,
		steps:  []step{setStep(`{image: new, tty: true}`), removeStep(`workingDir`)},
		revert: []string{`image`, `workingDir`},
		want:   `{image: old, workingDir: /old, tty: true}`,
	}, {
		name:   "a new parent goes with its last value",
		before: `{}`,
		steps:  []step{setStep(`{resources: {limits: {cpu: 1}, requests: {cpu: 1, memory: 1Gi}}}`)},
		revert: []string{`resources.limits.cpu`, `resources.requests.cpu`},
		want:   `{resources: {requests: {memory: 1Gi}}}`,
	}, {
		name:   "a parent that was there stays, as an empty map or as null",
		before: `{resources: {}, securityContext: null}`,
		steps:  []step{setStep(`{resources: {limits: {cpu: 1}}, securityContext: {runAsUser: 1}}`)},
		revert: []string{`resources.limits.cpu`, `securityContext.runAsUser`},
		want:   `{resources: {}, securityContext: null}`,
	}, {
		name:   "a new item goes, and a new list with its last item",
		before: `{env: [{name: A}]}`,
		steps:  []step{setStep(`{env: [{name: B}, {name: C}], ports: [{containerPort: 80}]}`)},
		revert: []string{`env[name=B]`, `ports[containerPort=80]`},
		want:   `{env: [{name: A}, {name: C}]}`,
	}, {
		name:   "a field of an item comes back, though the item has moved",
		before: `{env: [{name: A}, {name: B, value: old}]}`,
		steps:  []step{removeStep(`env[name=A]`), setStep(`{env: [{name: B, value: new}]}`)},
		revert: []string{`env[name=B].value`},
		want:   `{env: [{name: B, value: old}]}`,
	}, {
		name:   "a removed item comes back in its place",
		before: `{env: [{name: A}, {name: B}, {name: C}, {name: D}]}`,
		steps:  []step{removeStep(`env[name=B]`), removeStep(`env[name=D]`)},
		revert: []string{`env[name=B]`},
		want:   `{env: [{name: A}, {name: B}, {name: C}]}`,
	}, {
		name:   "an item comes back though its whole list was removed",
		before: `{env: [{name: A}, {name: B}]}`,
		steps:  []step{removeStep(`env`)},
		revert: []string{`env[name=B]`},
		want:   `{env: [{name: B}]}`,
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			valueType := container.valueType(t)
			before := parse(t, c.before)
			after := runSteps(t, valueType, before, c.steps)
			var paths []fieldpath.Path
			for _, path := range c.revert {
				paths = append(paths, parsePath(t, path))
			}
			wantEdited(t, before, merge.Revert(valueType, before, after, paths), c.want)
		})
	}
}

func TestRevertTellsApartItemsThatShareAName(t *testing.T) {
	valueType := container.valueType(t)
	before := parse(t, `{env: [{name: A, value: one}, {name: A, value: two}]}`)
	after := runSteps(t, valueType, before, []step{setStep(`{env: [{name: A, value: new}]}`)})
	leaves := new(merge.Locator).Leaves(valueType, before, after)
	wantTexts(t, pathTexts(leaves), "env[name=A].value", "env[name=A].value")

	reverted := merge.Revert(valueType, before, after, leaves[1:])
	wantValue(t, reverted, `{env: [{name: A, value: new}, {name: A, value: two}]}`)
}
