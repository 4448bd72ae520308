package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	jsonpatchv5 "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	jsonpatchv4 "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// testingT is what tests and property checks have in common.
type testingT interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

func check(t testingT, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func decode(t testingT, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	check(t, decoder.Decode(&value))
	return value
}

func encode(t testingT, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	check(t, err)
	return data
}

// newRequest returns a CREATE or, given a stored object, an UPDATE.
func newRequest(t testingT, object, stored []byte) *admissionv1.AdmissionRequest {
	t.Helper()
	var meta metav1.PartialObjectMetadata
	check(t, json.Unmarshal(object, &meta))
	request := &admissionv1.AdmissionRequest{
		Kind: metav1.GroupVersionKind(meta.GroupVersionKind()), Name: meta.Name, Operation: admissionv1.Create,
		Object: runtime.RawExtension{Raw: object}, OldObject: runtime.RawExtension{Raw: stored},
	}
	request.UserInfo.Username = "deployer"
	if stored != nil {
		request.Operation = admissionv1.Update
	}
	if catalog.Kind(meta.GroupVersionKind().GroupKind()).Scope != kubeschema.Cluster {
		request.Namespace = "shop"
	}
	return request
}

var catalog = kubeschema.NewCatalog()

func mutate(t testingT, engine *Engine, request *admissionv1.AdmissionRequest) Result {
	t.Helper()
	result, err := engine.Mutate(t.Context(), request)
	if err != nil || result.Fault != nil {
		t.Fatalf("Mutate: error %v, fault %+v", err, result.Fault)
	}
	return result
}

// replayAsAPIServer returns the patched object, on which both appliers and the result must agree.
func replayAsAPIServer(t testingT, original []byte, result Result) []byte {
	t.Helper()
	if result.Patch == nil {
		return original
	}
	v4, err := jsonpatchv4.DecodePatch(result.Patch)
	check(t, err)
	v5, err := jsonpatchv5.DecodePatch(result.Patch)
	check(t, err)
	for _, apply := range []func([]byte) ([]byte, error){v4.Apply, v5.Apply} {
		patched, err := apply(original)
		check(t, err)
		if diff := cmp.Diff(decode(t, result.Object), decode(t, patched)); diff != "" {
			t.Fatalf("replaying %s (-result +replayed):\n%s", result.Patch, diff)
		}
	}
	return result.Object
}

// withoutRecords returns a decoded object without the records of edits, and without
// empty metadata and annotations, which cannot be told from those that held only a record.
func withoutRecords(value any) any {
	items, _ := value.([]any)
	for _, item := range items {
		withoutRecords(item)
	}
	members, _ := value.(map[string]any)
	for key, member := range members {
		inner, isMap := withoutRecords(member).(map[string]any)
		isEmpty := member == nil || isMap && len(inner) == 0
		if key == v1alpha1.EditsAnnotation || isEmpty && (key == "annotations" || key == "metadata") {
			delete(members, key)
		}
	}
	return value
}

// changes maps JSON pointers to their values, with null to remove one.
type changes map[string]json.RawMessage

func (c changes) on(t testingT, object []byte) []byte {
	t.Helper()
	root := decode(t, object)
	for _, pointer := range slices.Sorted(maps.Keys(c)) {
		root = put(root, strings.Split(pointer, "/")[1:], decode(t, c[pointer]))
	}
	return encode(t, root)
}

func put(node any, tokens []string, value any) any {
	if len(tokens) == 0 {
		return value
	}
	if list, ok := node.([]any); ok {
		i, _ := strconv.Atoi(tokens[0])
		if list[i] = put(list[i], tokens[1:], value); list[i] == nil {
			return slices.Delete(list, i, i+1)
		}
		return list
	}
	object, ok := node.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	key := strings.NewReplacer("~1", "/", "~0", "~").Replace(tokens[0])
	if object[key] = put(object[key], tokens[1:], value); object[key] == nil {
		delete(object, key)
	}
	return object
}

// namespaces gives one answer for every namespace, and counts the questions.
type namespaces struct {
	meta  *metav1.ObjectMeta
	asked int
}

func (n *namespaces) Metadata(context.Context, string) (*metav1.ObjectMeta, error) {
	n.asked++
	return n.meta, nil
}

// owners gives every controller the same selector.
type owners struct{ selector *metav1.LabelSelector }

func (o owners) Selector(context.Context, string, metav1.OwnerReference) (*metav1.LabelSelector, error) {
	return o.selector, nil
}
