package merge_test

import (
	"errors"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

func TestMergeMapsAndScalars(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "default fills in what is absent, and set also overwrites",
		at:           metadata,
		object:       `{labels: {a: old, b: old}}`,
		fragment:     `{labels: {b: new, c: new}}`,
		afterDefault: `{labels: {a: old, b: old, c: new}}`,
		afterSet:     `{labels: {a: old, b: new, c: new}}`,
	}, {
		name:         "absent and null parents are created",
		at:           pod,
		object:       `{metadata: null}`,
		fragment:     `{metadata: {labels: {a: b}}, spec: {hostname: c}}`,
		afterDefault: `{metadata: {labels: {a: b}}, spec: {hostname: c}}`,
		afterSet:     `{metadata: {labels: {a: b}}, spec: {hostname: c}}`,
	}, {
		name:         "false, 0 and the empty string are present",
		at:           podSpec,
		object:       `{hostNetwork: false, priority: 0, hostname: ""}`,
		fragment:     `{hostNetwork: true, priority: 1, hostname: a}`,
		afterDefault: `{hostNetwork: false, priority: 0, hostname: ""}`,
		afterSet:     `{hostNetwork: true, priority: 1, hostname: a}`,
	}, {
		name:         "a zero value that the API server would drop is not written, nor is its parent",
		at:           pod,
		object:       `{}`,
		fragment:     `{spec: {hostNetwork: false}}`,
		afterDefault: `{}`,
		afterSet:     `{}`,
	}, {
		name:         "a zero value that the API server keeps is written",
		at:           podSpec,
		object:       `{}`,
		fragment:     `{automountServiceAccountToken: false}`,
		afterDefault: `{automountServiceAccountToken: false}`,
		afterSet:     `{automountServiceAccountToken: false}`,
	}, {
		name:         "a zero value overwrites another value",
		at:           podSpec,
		object:       `{hostNetwork: true}`,
		fragment:     `{hostNetwork: false}`,
		afterDefault: `{hostNetwork: true}`,
		afterSet:     `{hostNetwork: false}`,
	}, {
		name:         "an empty map deletes nothing",
		at:           metadata,
		object:       `{labels: {a: b}}`,
		fragment:     `{labels: {}, annotations: {}}`,
		afterDefault: `{labels: {a: b}}`,
		afterSet:     `{labels: {a: b}}`,
	}, {
		name:         "an emptyDir is written though it is empty",
		at:           volume,
		object:       `{name: tmp}`,
		fragment:     `{emptyDir: {}}`,
		afterDefault: `{name: tmp, emptyDir: {}}`,
		afterSet:     `{name: tmp, emptyDir: {}}`,
	}, {
		name:         "a label selector is written though all that it holds is dropped",
		at:           "PodDisruptionBudget.spec",
		object:       `{}`,
		fragment:     `{selector: {matchLabels: {}}}`,
		afterDefault: `{selector: {}}`,
		afterSet:     `{selector: {}}`,
	}, {
		name:         "quantities compare by value",
		at:           podSpec,
		object:       `{overhead: {cpu: 500m}}`,
		fragment:     `{overhead: {cpu: 0.5}}`,
		afterDefault: `{overhead: {cpu: 500m}}`,
		afterSet:     `{overhead: {cpu: 500m}}`,
	}, {
		name:         "a number can replace a string where the field takes both",
		at:           "Service.spec.ports[*]",
		object:       `{targetPort: http}`,
		fragment:     `{targetPort: 80}`,
		afterDefault: `{targetPort: http}`,
		afterSet:     `{targetPort: 80}`,
	}, {
		name:         "unknown fields pass through, and integers keep every digit",
		at:           podSpec,
		object:       `{future: {count: 9007199254740993}}`,
		fragment:     `{hostname: a}`,
		afterDefault: `{future: {count: 9007199254740993}, hostname: a}`,
		afterSet:     `{future: {count: 9007199254740993}, hostname: a}`,
	}})
}

func TestMergeUnkeyedLists(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "the list is one value",
		at:           container,
		object:       `{args: [a, b]}`,
		fragment:     `{args: [c], command: [d]}`,
		afterDefault: `{args: [a, b], command: [d]}`,
		afterSet:     `{args: [c], command: [d]}`,
	}, {
		name:         "an empty list replaces one that is there, and is not written where there is none",
		at:           container,
		object:       `{args: [a]}`,
		fragment:     `{args: [], command: []}`,
		afterDefault: `{args: [a]}`,
		afterSet:     `{args: []}`,
	}})
}

func TestMergeComputedValues(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "a result is merged as a literal would be",
		at:           metadata,
		object:       `{labels: {a: old}}`,
		fragment:     `{labels: {$cel: "{'a': 'new', 'b': 'new'}"}}`,
		afterDefault: `{labels: {a: old, b: new}}`,
		afterSet:     `{labels: {a: new, b: new}}`,
	}, {
		name:         "an empty optional writes nothing, and no parent",
		at:           metadata,
		object:       `{name: old}`,
		fragment:     `{name: {$cel: "optional.none()"}, labels: {a: {$cel: "optional.none()"}}}`,
		afterDefault: `{name: old}`,
		afterSet:     `{name: old}`,
	}, {
		name:         "an unkeyed list leaves out an item with no result, and keeps an empty literal",
		at:           container,
		object:       `{}`,
		fragment:     `{args: ["", {$cel: "optional.none()"}, {$cel: "'a' + 'b'"}]}`,
		afterDefault: `{args: ["", ab]}`,
		afterSet:     `{args: ["", ab]}`,
	}, {
		name:         "an unkeyed list in which no item has a result is not written",
		at:           container,
		object:       `{args: [a]}`,
		fragment:     `{args: [{$cel: "optional.none()"}]}`,
		afterDefault: `{args: [a]}`,
		afterSet:     `{args: [a]}`,
	}, {
		name:         "a result is never evaluated again",
		at:           "ConfigMap",
		object:       `{}`,
		fragment:     `{data: {$cel: "{'$cel': '1 + 1'}"}}`,
		afterDefault: `{data: {$cel: "1 + 1"}}`,
		afterSet:     `{data: {$cel: "1 + 1"}}`,
	}})
}

func TestDefaultDoesNotEvaluateWhatItWillNotWrite(t *testing.T) {
	object := parse(t, `{image: app, args: [a], env: [{name: A}]}`)
	fragment := build(t, container.valueType(t), `{
		image: {$cel: "string(1 / 0)"},
		args: {$cel: "[string(1 / 0)]"},
		env: [{name: A, value: {$cel: "string(1 / 0)"}}]}`)

	merged, err := newDefault(t).Merge(fragment, object)
	if err != nil || merged != object {
		t.Errorf("got %s and the error %v, want the object as it was", merged.JSON(), err)
	}
}

func TestMergeFails(t *testing.T) {
	cases := []struct {
		name     string
		at       place
		object   string
		fragment string
		want     string
	}{{
		name:     "a map meets a scalar",
		at:       pod,
		object:   `{metadata: {labels: none}}`,
		fragment: `{metadata: {labels: {a: b}}}`,
		want:     `metadata.labels: the rule has a map where the object has a string`,
	}, {
		name:     "a scalar meets a list, in an item",
		at:       podSpec,
		object:   `{containers: [{name: app, image: [a]}]}`,
		fragment: `{containers: [{name: app, image: a}]}`,
		want:     `containers[name=app].image: the rule has a string where the object has a list`,
	}, {
		name:     "a list meets a map, in a one-of group",
		at:       volume,
		object:   `{secret: {items: {}}}`,
		fragment: `{secret: {items: [{key: a, path: a}]}}`,
		want:     `secret.items: the rule has a list where the object has a map`,
	}, {
		name:     "a result does not fit its type",
		at:       container,
		object:   `{}`,
		fragment: `{ports: {$cel: "dyn([{'containerPort': dyn(80), 'hostPort': dyn('high')}])"}}`,
		want:     `ports[containerPort=80].hostPort: want an integer, got "high"`,
	}, {
		name:     "a computed item lacks its key",
		at:       container,
		object:   `{}`,
		fragment: `{env: [{$cel: "{'value': 'a'}"}]}`,
		want:     `env[*]: the computed item has no name`,
	}, {
		name:     "a field is set beside a type that forbids it",
		at:       strategy,
		object:   `{type: Recreate}`,
		fragment: `{rollingUpdate: {maxSurge: 1}}`,
		want:     `rollingUpdate: this needs type RollingUpdate; set that too`,
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			_, err := newSet(t).Merge(build(t, c.at.valueType(t), c.fragment), parse(t, c.object))
			wantError(t, err, c.want)
		})
	}
}

func TestAnExpressionFailsAtItsPlace(t *testing.T) {
	fragmentsByPath := map[string]string{
		"image":             `{image: {$cel: "string(1 / 0)"}}`,
		"args[*]":           `{args: [{$cel: "string(1 / 0)"}]}`,
		"env[*]":            `{env: [{$cel: "{'name': string(1 / 0)}"}]}`,
		"env[*].name":       `{env: [{name: {$cel: "string(1 / 0)"}}]}`,
		"env[name=A].value": `{env: [{name: A, value: {$cel: "string(1 / 0)"}}]}`,
	}
	for path, fragment := range fragmentsByPath {
		t.Run(path, func(t *testing.T) {
			_, err := newSet(t).Merge(build(t, container.valueType(t), fragment), nil)
			placed, ok := errors.AsType[*merge.PathError](err)
			if !ok || placed.Path.String() != path {
				t.Errorf("got the error %v, want one at %s", err, path)
			}
			if _, ok := errors.AsType[*celenv.Error](err); !ok {
				t.Errorf("the error %v does not wrap that of the expression", err)
			}
		})
	}
}

// A result may come from the object, so the engine must know not to log an error that quotes one.
func TestAnErrorThatQuotesAResultIsAResultError(t *testing.T) {
	_, err := newSet(t).Merge(build(t, podSpec.valueType(t), `{priority: {$cel: "dyn('secret')"}}`), nil)
	if _, ok := errors.AsType[*merge.ResultError](err); !ok {
		t.Errorf("got the error %#v, want a ResultError", err)
	}
}

func TestReplaced(t *testing.T) {
	cases := []struct {
		name     string
		object   string
		fragment string
		want     bool
	}{
		{name: "a value is added", object: `{name: A}`, fragment: `{value: a}`, want: false},
		{name: "a value is written as it was", object: `{name: A}`, fragment: `{name: A}`, want: false},
		{name: "a value is overwritten, and then another is added", object: `{name: A}`, fragment: `{name: B, value: a}`, want: true},
		{name: "a rival is removed", object: `{valueFrom: {fieldRef: {fieldPath: a}}}`, fragment: `{value: a}`, want: true},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			merger := newSet(t)
			if _, err := merger.Merge(build(t, variable.valueType(t), c.fragment), parse(t, c.object)); err != nil {
				t.Fatal(err)
			}
			if merger.Replaced != c.want {
				t.Errorf("Replaced is %t, want %t", merger.Replaced, c.want)
			}
		})
	}
}
