package merge_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func TestMergeKeyedLists(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "default leaves an item that exists wholly alone, and set merges into it",
		at:           container,
		object:       `{env: [{name: A}, {name: B, value: old}]}`,
		fragment:     `{env: [{name: C, value: new}, {name: B, value: new}, {name: A, value: new}]}`,
		afterDefault: `{env: [{name: A}, {name: B, value: old}, {name: C, value: new}]}`,
		afterSet:     `{env: [{name: A, value: new}, {name: B, value: new}, {name: C, value: new}]}`,
	}, {
		name:         "new items can go first, in the rule's order, and others do not move",
		at:           container,
		first:        true,
		object:       `{env: [{name: A}, {name: B}]}`,
		fragment:     `{env: [{name: C}, {name: B}, {name: D}]}`,
		afterDefault: `{env: [{name: C}, {name: D}, {name: A}, {name: B}]}`,
		afterSet:     `{env: [{name: C}, {name: D}, {name: A}, {name: B}]}`,
	}, {
		name:         "set merges into every item with the identity",
		at:           container,
		object:       `{env: [{name: A, value: one}, {name: A, value: two}]}`,
		fragment:     `{env: [{name: A, value: new}]}`,
		afterDefault: `{env: [{name: A, value: one}, {name: A, value: two}]}`,
		afterSet:     `{env: [{name: A, value: new}, {name: A, value: new}]}`,
	}, {
		name:         "an empty list changes nothing",
		at:           container,
		object:       `{env: [{name: A}]}`,
		fragment:     `{env: [], ports: []}`,
		afterDefault: `{env: [{name: A}]}`,
		afterSet:     `{env: [{name: A}]}`,
	}, {
		name:         "a port is known by its number and its protocol, which is TCP if left out",
		at:           container,
		object:       `{ports: [{containerPort: 53, protocol: TCP}]}`,
		fragment:     `{ports: [{containerPort: 53, name: tcp}, {containerPort: 53, protocol: UDP}]}`,
		afterDefault: `{ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}`,
		afterSet:     `{ports: [{containerPort: 53, protocol: TCP, name: tcp}, {containerPort: 53, protocol: UDP}]}`,
	}, {
		name:         "scalars are known by their value",
		at:           metadata,
		object:       `{finalizers: [a, b]}`,
		fragment:     `{finalizers: [c, a]}`,
		afterDefault: `{finalizers: [a, b, c]}`,
		afterSet:     `{finalizers: [a, b, c]}`,
	}, {
		name:         "the parts in which a rule writes one host of an Ingress are joined",
		at:           "Ingress.spec",
		object:       `{}`,
		fragment:     `{rules: [{host: a, http: {paths: [{path: /x, pathType: Exact}]}}, {host: a, http: {paths: [{path: /y, pathType: Exact}]}}]}`,
		afterDefault: `{rules: [{host: a, http: {paths: [{path: /x, pathType: Exact}, {path: /y, pathType: Exact}]}}]}`,
		afterSet:     `{rules: [{host: a, http: {paths: [{path: /x, pathType: Exact}, {path: /y, pathType: Exact}]}}]}`,
	}, {
		name:         "a host that the Ingress has is an item like any other",
		at:           "Ingress.spec",
		object:       `{rules: [{host: a}]}`,
		fragment:     `{rules: [{host: a, http: {paths: [{path: /x, pathType: Exact}]}}]}`,
		afterDefault: `{rules: [{host: a}]}`,
		afterSet:     `{rules: [{host: a, http: {paths: [{path: /x, pathType: Exact}]}}]}`,
	}, {
		name:         "a fragment that repeats a key, where a valid list can, is one value",
		at:           "HorizontalPodAutoscaler.spec.behavior.scaleUp",
		object:       `{policies: [{type: Percent, periodSeconds: 15, value: 50}]}`,
		fragment:     `{policies: [{type: Pods, periodSeconds: 60, value: 1}, {type: Pods, periodSeconds: 60, value: 2}]}`,
		afterDefault: `{policies: [{type: Percent, periodSeconds: 15, value: 50}]}`,
		afterSet:     `{policies: [{type: Pods, periodSeconds: 60, value: 1}, {type: Pods, periodSeconds: 60, value: 2}]}`,
	}})
}

func TestMergeComputedItems(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "a computed item is known by the key in its result",
		at:           container,
		object:       `{env: [{name: A, value: old}]}`,
		fragment:     `{env: [{$cel: "{'name': 'A', 'value': 'new'}"}, {$cel: "optional.none()"}]}`,
		afterDefault: `{env: [{name: A, value: old}]}`,
		afterSet:     `{env: [{name: A, value: new}]}`,
	}, {
		name:         "a key can be computed",
		at:           container,
		object:       `{ports: [{containerPort: 80}]}`,
		fragment:     `{ports: [{containerPort: {$cel: "79 + 1"}, name: http}]}`,
		afterDefault: `{ports: [{containerPort: 80}]}`,
		afterSet:     `{ports: [{containerPort: 80, name: http}]}`,
	}, {
		name:         "an item whose key has no result is left out",
		at:           container,
		object:       `{}`,
		fragment:     `{env: [{name: {$cel: "optional.none()"}, value: a}]}`,
		afterDefault: `{}`,
		afterSet:     `{}`,
	}, {
		name:         "so is a toleration whose key has no result, since it would tolerate every taint",
		at:           podSpec,
		object:       `{}`,
		fragment:     `{tolerations: [{key: {$cel: "optional.none()"}, operator: Exists}]}`,
		afterDefault: `{}`,
		afterSet:     `{}`,
	}, {
		name:         "an item is written without an optional key that has no result",
		at:           container,
		object:       `{}`,
		fragment:     `{ports: [{containerPort: 80, protocol: {$cel: "optional.none()"}}]}`,
		afterDefault: `{ports: [{containerPort: 80}]}`,
		afterSet:     `{ports: [{containerPort: 80}]}`,
	}, {
		name:         "computed items are not taken to repeat a key, so their list is still merged",
		at:           "Pod.spec.volumes[*].secret",
		object:       `{items: [{key: a, path: a}]}`,
		fragment:     `{items: [{$cel: "{'key': 'b', 'path': 'b'}"}, {$cel: "{'key': 'c', 'path': 'c'}"}]}`,
		afterDefault: `{items: [{key: a, path: a}, {key: b, path: b}, {key: c, path: c}]}`,
		afterSet:     `{items: [{key: a, path: a}, {key: b, path: b}, {key: c, path: c}]}`,
	}, {
		name:         "a computed list is merged item by item",
		at:           metadata,
		object:       `{finalizers: [a]}`,
		fragment:     `{finalizers: {$cel: "['b', 'a', 'b']"}}`,
		afterDefault: `{finalizers: [a, b]}`,
		afterSet:     `{finalizers: [a, b]}`,
	}})
}

// A CRD can make a list of maps a set. An item is then known by its whole value, computed parts included.
func TestMergeSetOfMaps(t *testing.T) {
	setType := &kubeschema.Type{Shape: kubeschema.List, Elem: kubeschema.Untyped, Identity: &kubeschema.Identity{}}
	fragment := build(t, setType, `[{size: {$cel: "1"}}, {size: {$cel: "2"}}]`)

	merged, err := newSet(t).Merge(fragment, parse(t, `[{size: 1}]`))
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, merged, `[{size: 1}, {size: 2}]`)
}
