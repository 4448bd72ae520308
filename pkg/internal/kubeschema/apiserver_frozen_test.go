//go:build !unit

package kubeschema

import (
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// An update is an entry of testdata/updates.yaml.
type update struct {
	Path       string
	From, To   any
	With, Also map[string]any
	// Since is the first minor version that can store the object before and after.
	Since int
	// InvalidAsNew is for a result that could not be created either, so the refusal must say why.
	InvalidAsNew bool
}

// A verdict is one answer that an entry of the table can give.
type verdict struct {
	kind    GroupKind
	entry   string
	allowed bool
}

// testFrozenFields adds the answers that it has checked to checked.
func testFrozenFields(t *testing.T, api client.Client, minor int, checked map[verdict]bool) {
	var fixtures []struct {
		Object  *unstructured.Unstructured
		Since   int
		Updates []update
	}
	readFixture(t, "testdata/updates.yaml", &fixtures)

	for _, fixture := range fixtures {
		kind := fixture.Object.GroupVersionKind().GroupKind()
		for _, u := range fixture.Updates {
			if minor < max(fixture.Since, u.Since) {
				continue
			}
			entry, freeze := entryFor(freezesIn(kind, minor), u.Path)
			before := u.before(fixture.Object)
			allowed := u.allowedBy(freeze, treeOf(t, before))
			checked[verdict{kind, entry, allowed}] = true
			t.Run(kind.Kind+" "+u.Path, func(t *testing.T) {
				if refusal := u.try(t, api, before); (refusal == nil) != allowed {
					t.Errorf("from %v to %v: the table says allowed = %v, and the API server says %v", u.From, u.To, allowed, refusal)
				}
			})
		}
	}
}

func testEveryFreezeIsChecked(t *testing.T, checked map[verdict]bool) {
	for kind, table := range frozenByKind {
		if !isBuiltin(kind) {
			continue // Its own webhook refuses such updates, not the API server.
		}
		for entry, freeze := range table {
			for _, allowed := range answersOf(freeze) {
				if !checked[verdict{kind, entry, allowed}] {
					t.Errorf("%s %s: add an update with allowed = %v to testdata/updates.yaml", kind, entry, allowed)
				}
			}
		}
	}
}

// The name is in an update's URL too, so no other entry is refused in this way.
func testFrozenName(t *testing.T, api client.Client) {
	object := creatable(testenv.Object(t, "{apiVersion: v1, kind: ConfigMap}"))
	testenv.Must(t, api.Create(t.Context(), object))
	err := api.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"name":"other"}}`)))
	policy := frozenFields(object.GroupVersionKind().GroupKind(), 0).Field("metadata").Field("name").Policy
	if !apierrors.IsBadRequest(err) || policy != Frozen {
		t.Errorf("the table has policy %d, and the API server says %v", policy, err)
	}
}

// entryFor returns the most specific entry of the table at or above a path.
func entryFor(table freezes, path string) (entry string, freeze Freeze) {
	keys, freeze := keysOf(path), mutable
	for candidate, policy := range table {
		patterns := keysOf(candidate)
		covers := len(patterns) <= len(keys) && slices.EqualFunc(patterns, keys[:len(patterns)], func(pattern, key string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return pattern == key || open && strings.HasPrefix(key, prefix)
		})
		if covers && len(candidate) > len(entry) {
			entry, freeze = candidate, policy
		}
	}
	return entry, freeze
}

func keysOf(text string) []string {
	path, err := fieldpath.Parse(text)
	if err != nil {
		panic(err)
	}
	keys, _ := path.Keys()
	return keys
}

func answersOf(freeze Freeze) []bool {
	switch {
	case freeze.Policy == Mutable, freeze.Policy == IfRequested:
		return []bool{true}
	case freeze.Policy == Frozen && freeze.While == nil:
		return []bool{false}
	default:
		return []bool{true, false}
	}
}

func (u update) allowedBy(freeze Freeze, stored *jsontree.Node) bool {
	policy := freeze.Policy
	if !freeze.While.Holds(stored) {
		policy = freeze.Otherwise
	}
	switch policy {
	case Frozen:
		return false
	case SetOnce:
		return u.From == nil
	case SetOrLower:
		return u.From == nil || u.To != nil && u.To.(float64) < u.From.(float64)
	case AddOnly:
		return len(u.To.([]any)) > len(u.From.([]any))
	case RemoveOnly:
		return len(u.To.([]any)) < len(u.From.([]any))
	default:
		return true
	}
}

// try stores an object, and returns the API server's refusal of the update, if any.
func (u update) try(t *testing.T, api client.Client, before *unstructured.Unstructured) error {
	t.Helper()
	// If the result is fine as a new object, only the change can be what is refused.
	if !u.InvalidAsNew {
		testenv.Must(t, api.Create(t.Context(), u.after(before), client.DryRunAll))
	}

	stored := before.DeepCopy()
	testenv.Must(t, api.Create(t.Context(), stored))
	err := api.Update(t.Context(), u.after(stored))
	if !apierrors.IsInvalid(err) {
		testenv.Must(t, err)
	}
	if u.InvalidAsNew && err != nil && !strings.Contains(err.Error(), "immutable") {
		t.Errorf("the update is refused for another reason: %v", err)
	}
	testenv.Must(t, api.Delete(t.Context(), stored))
	return err
}

func (u update) before(fixture *unstructured.Unstructured) *unstructured.Unstructured {
	object := creatable(fixture)
	for path, value := range u.With {
		put(object.Object, keysOf(path), value)
	}
	if u.From != nil {
		put(object.Object, keysOf(u.Path), u.From)
	}
	return object
}

func (u update) after(before *unstructured.Unstructured) *unstructured.Unstructured {
	object := before.DeepCopy()
	put(object.Object, keysOf(u.Path), u.To)
	for path, value := range u.Also {
		put(object.Object, keysOf(path), value)
	}
	return object
}

// put sets the value at a path, which enters a list at its first item.
func put(parent map[string]any, path []string, value any) {
	key, rest := path[0], path[1:]
	if len(rest) == 0 {
		parent[key] = runtime.DeepCopyJSONValue(value)
		return
	}
	if parent[key] == nil {
		parent[key] = map[string]any{}
	}
	child := parent[key]
	if list, ok := child.([]any); ok {
		child = list[0]
	}
	put(child.(map[string]any), rest, value)
}
