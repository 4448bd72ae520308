package replay

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
)

func TestPatch(t *testing.T) {
	pod := Region{Type: reflect.TypeFor[corev1.Pod]()}
	template := Region{Path: []string{"spec", "template"}, Type: reflect.TypeFor[corev1.PodTemplateSpec]()}
	huge := `{"x":"` + strings.Repeat(`\u003c`, respellAbove/5) + `"`
	tests := map[string]struct {
		original, patch, intended string
		region                    Region
		want                      error
	}{
		"a right patch": {
			`{"spec":{}}`, `[{"op":"add","path":"/spec/hostname","value":"a"}]`, `{"spec":{"hostname":"a"}}`, pod, nil,
		},
		"order, spaces and escapes do not matter": {
			`{ "x": "<" }`, `[{"op":"add","path":"/y","value":1}]`, `{"y":1,"x":"\u003c"}`, pod, nil,
		},
		"a huge object": {
			huge + `}`, `[{"op":"add","path":"/y","value":"\u003e"}]`, huge + `,"y":"\u003e"}`, pod, nil,
		},
		"a lost digit in a huge object": {
			huge + `,"y":9007199254740992}`, `[{"op":"add","path":"/z","value":1}]`, huge + `,"y":9007199254740993,"z":1}`, pod, ErrWrongResult,
		},
		"a missing parent": {
			`{}`, `[{"op":"add","path":"/spec/hostname","value":"a"}]`, `{"spec":{"hostname":"a"}}`, pod, ErrApply,
		},
		"a replace that only the older applier accepts": {
			`{}`, `[{"op":"replace","path":"/x","value":1}]`, `{"x":1}`, pod, ErrApply,
		},
		"a negative index": {
			`{"x":[1]}`, `[{"op":"remove","path":"/x/-1"}]`, `{"x":[]}`, pod, ErrApply,
		},
		"a wiped parent": {
			`{"x":{"a":1}}`, `[{"op":"add","path":"/x","value":{"b":2}}]`, `{"x":{"a":1,"b":2}}`, pod, ErrWrongResult,
		},
		"a lost digit": {
			`{}`, `[{"op":"add","path":"/x","value":9007199254740992}]`, `{"x":9007199254740993}`, pod, ErrWrongResult,
		},
		"a number in an annotation": {
			`{"metadata":{"annotations":{}}}`, `[{"op":"add","path":"/metadata/annotations/a~1b","value":1}]`,
			`{"metadata":{"annotations":{"a/b":1}}}`, pod, ErrWrongType,
		},
		"a wrong type in an inlined struct": {
			`{"spec":{"volumes":[{}]}}`, `[{"op":"add","path":"/spec/volumes/0/emptyDir","value":true}]`,
			`{"spec":{"volumes":[{"emptyDir":true}]}}`, pod, ErrWrongType,
		},
		"a wrong type in a region inside the value": {
			`{}`, `[{"op":"add","path":"/spec","value":{"template":{"spec":{"hostPID":"yes"}}}}]`,
			`{"spec":{"template":{"spec":{"hostPID":"yes"}}}}`, template, ErrWrongType,
		},
		"anything outside the regions": {
			`{}`, `[{"op":"add","path":"/spec","value":{"hostPID":"yes"}}]`, `{"spec":{"hostPID":"yes"}}`, template, nil,
		},
		"a key twice":  {`{}`, `[{"op":"add","path":"/x","value":1,"value":2}]`, `{"x":2}`, pod, ErrMalformed},
		"no operation": {`{}`, `[null]`, `{}`, pod, ErrMalformed},
		"no op":        {`{}`, `[{"path":"/x","value":1}]`, `{"x":1}`, pod, ErrMalformed},
		"a null value": {`{}`, `[{"op":"add","path":"/x","value":null}]`, `{"x":null}`, pod, nil},
		"not JSON":     {`{}`, `[{`, `{}`, pod, ErrMalformed},
		"the root":     {`{}`, `[{"op":"add","path":"","value":{"x":1}}]`, `{"x":1}`, pod, ErrMalformed},
		"an empty key": {`{}`, `[{"op":"add","path":"/","value":1}]`, `{"":1}`, pod, ErrMalformed},
		"a copy":       {`{"x":1}`, `[{"op":"copy","from":"/x","path":"/y"}]`, `{"x":1,"y":1}`, pod, ErrMalformed},
		"no value":     {`{}`, `[{"op":"add","path":"/x"}]`, `{"x":null}`, pod, ErrMalformed},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if err := Patch([]byte(test.original), []byte(test.patch), []byte(test.intended), test.region); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

func BenchmarkDecode(b *testing.B) {
	const operation = `{"op":"add","path":"/spec/containers/0/lifecycle","value":{"postStart":{"exec":{"command":["sh","-c","true"]}}}}`
	patch := []byte("[" + strings.Repeat(operation+",", 4) + operation + "]")
	b.Run("decodeOperations", func(b *testing.B) {
		for b.Loop() {
			if _, err := decodeOperations(patch, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("DecodePatch", func(b *testing.B) {
		for b.Loop() {
			operations, err := jsonpatch.DecodePatch(patch)
			for _, operation := range operations {
				err = errors.Join(err, checkOperation(operation, nil))
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
