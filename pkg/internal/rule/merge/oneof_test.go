package merge_test

import "testing"

func TestMergeOneOfGroups(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "default stands back from another member, and set removes it",
		at:           "Pod.spec.containers[*].livenessProbe",
		object:       `{httpGet: {port: 80}}`,
		fragment:     `{exec: {command: [check]}, periodSeconds: 5}`,
		afterDefault: `{httpGet: {port: 80}, periodSeconds: 5}`,
		afterSet:     `{exec: {command: [check]}, periodSeconds: 5}`,
	}, {
		name:         "the member that is there is merged into",
		at:           volume,
		object:       `{emptyDir: {medium: Memory}}`,
		fragment:     `{emptyDir: {sizeLimit: 1Gi}}`,
		afterDefault: `{emptyDir: {medium: Memory, sizeLimit: 1Gi}}`,
		afterSet:     `{emptyDir: {medium: Memory, sizeLimit: 1Gi}}`,
	}, {
		name:         "an empty emptyDir is a member",
		at:           volume,
		object:       `{emptyDir: {}}`,
		fragment:     `{hostPath: {path: /tmp}}`,
		afterDefault: `{emptyDir: {}}`,
		afterSet:     `{hostPath: {path: /tmp}}`,
	}, {
		name:         "a zero value that the API server drops is no member",
		at:           variable,
		object:       `{value: ""}`,
		fragment:     `{valueFrom: {fieldRef: {fieldPath: a}}}`,
		afterDefault: `{value: "", valueFrom: {fieldRef: {fieldPath: a}}}`,
		afterSet:     `{value: "", valueFrom: {fieldRef: {fieldPath: a}}}`,
	}, {
		name:         "default does not fill in an empty member beside its rival",
		at:           variable,
		object:       `{value: "", valueFrom: {fieldRef: {fieldPath: a}}}`,
		fragment:     `{value: a}`,
		afterDefault: `{value: "", valueFrom: {fieldRef: {fieldPath: a}}}`,
		afterSet:     `{value: a}`,
	}, {
		name:         "setting an empty value removes its rival, which leaves the variable empty",
		at:           variable,
		object:       `{name: A, valueFrom: {fieldRef: {fieldPath: a}}}`,
		fragment:     `{value: ""}`,
		afterDefault: `{name: A, valueFrom: {fieldRef: {fieldPath: a}}}`,
		afterSet:     `{name: A}`,
	}, {
		name:         "an empty value does not remove a rival that the same fragment writes",
		at:           variable,
		object:       `{name: A}`,
		fragment:     `{valueFrom: {fieldRef: {fieldPath: a}}, value: ""}`,
		afterDefault: `{name: A, valueFrom: {fieldRef: {fieldPath: a}}}`,
		afterSet:     `{name: A, valueFrom: {fieldRef: {fieldPath: a}}}`,
	}, {
		name:         "a member with no result removes nothing",
		at:           variable,
		object:       `{valueFrom: {fieldRef: {fieldPath: a}}}`,
		fragment:     `{value: {$cel: "optional.none()"}}`,
		afterDefault: `{valueFrom: {fieldRef: {fieldPath: a}}}`,
		afterSet:     `{valueFrom: {fieldRef: {fieldPath: a}}}`,
	}})
}

func TestMergeFieldsThatNeedAType(t *testing.T) {
	runMergeCases(t, []mergeCase{{
		name:         "setting a type removes the field that it forbids, and default stands back",
		at:           strategy,
		object:       `{rollingUpdate: {maxSurge: 1}}`,
		fragment:     `{type: Recreate}`,
		afterDefault: `{rollingUpdate: {maxSurge: 1}}`,
		afterSet:     `{type: Recreate}`,
	}, {
		name:         "a type keeps the field that it allows",
		at:           strategy,
		object:       `{rollingUpdate: {maxSurge: 1}}`,
		fragment:     `{type: RollingUpdate}`,
		afterDefault: `{type: RollingUpdate, rollingUpdate: {maxSurge: 1}}`,
		afterSet:     `{type: RollingUpdate, rollingUpdate: {maxSurge: 1}}`,
	}, {
		name:         "a field is not defaulted beside a type that forbids it, and can be set with its own type",
		at:           "Pod.spec.securityContext.seccompProfile",
		object:       `{type: RuntimeDefault}`,
		fragment:     `{localhostProfile: a.json, type: Localhost}`,
		afterDefault: `{type: RuntimeDefault}`,
		afterSet:     `{type: Localhost, localhostProfile: a.json}`,
	}})
}
