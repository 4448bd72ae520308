package derive

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/lint"
)

// editor makes random edits that fit an object's schema, though they need not be valid.
type editor struct{ *rand.Rand }

func pick[T any](e editor, choices ...T) T { return choices[e.IntN(len(choices))] }

func (e editor) text() string {
	return pick(e, "a", "b", "c", "d", "app", "tmp", "web", pick(e, "", "yes", "1.10", "${.PVC.name}", "it's \"so\"", "a,b]", "*", "a\n# b", `\d`, "$cel", "<<", "é\u2028"))
}

func (e editor) value(t *kubeschema.Type, depth int) *jsontree.Node {
	shape := t.Shape
	if shape == kubeschema.Any {
		shape = pick(e, kubeschema.String, kubeschema.Int, kubeschema.Float, kubeschema.Bool, kubeschema.List, kubeschema.Map)
	}
	switch {
	case t.Enum != nil && shape == kubeschema.String:
		return jsontree.NewString(pick(e, t.Enum...))
	case shape == kubeschema.Bool:
		return jsontree.NewBool(e.IntN(3) > 0)
	case shape == kubeschema.Int, shape == kubeschema.IntOrString:
		return jsontree.NewInt(pick[int64](e, 0, 1, 2, 53, 80, 1<<30))
	case shape == kubeschema.Float:
		number, _ := jsontree.FromValue(pick(e, 0.5, -1.25, 1e-9))
		return number
	case shape == kubeschema.Quantity:
		return jsontree.NewString(pick(e, "0.5", "500m", "1", "1Gi"))
	case !shape.IsCollection():
		return jsontree.NewString(e.text())
	}
	value := jsontree.NewObject()
	if shape == kubeschema.List {
		value = jsontree.NewArray()
	}
	for n := e.IntN(3) + 1; n > 0 && depth < 3; n-- {
		value = e.grown(t, value, depth+1)
	}
	return value
}

// grown returns a list with another item, or a map with another entry.
func (e editor) grown(t *kubeschema.Type, value *jsontree.Node, depth int) *jsontree.Node {
	if value.Kind() == jsontree.Array {
		item := e.value(t.Item(), depth)
		if t.Identity != nil {
			for _, key := range t.Identity.Keys {
				if !key.Optional {
					item = item.Put(key.Path, e.value(t.Item().Child(key.Path...), depth))
				}
			}
		}
		if t.Item().IsContainer() {
			item = item.Put([]string{"image"}, jsontree.NewString("new:1"))
		}
		items := value.Items()
		return jsontree.NewArray(slices.Insert(slices.Clone(items), pick(e, 0, len(items), len(items), e.IntN(len(items)+1)), item)...)
	}
	key := e.text()
	if len(t.Fields) > 0 {
		key = pick(e, slices.Sorted(maps.Keys(t.Fields))...)
	} else if t.Child("").Shape == kubeschema.Quantity {
		key = pick(e, "cpu", "memory")
	}
	return value.With(jsontree.Member{Key: key, Value: e.value(t.Child(key), depth)})
}

// edit changes one place, at some depth.
func (e editor) edit(t *kubeschema.Type, value *jsontree.Node) *jsontree.Node {
	items, members := slices.Clone(value.Items()), value.Members()
	action := e.IntN(10)
	switch {
	case !value.IsCollection():
		return e.value(t, 2)
	case action < 2 || len(items)+len(members) == 0:
		return e.grown(t, value, 1)
	case len(members) > 0:
		m := pick(e, members...)
		if action == 2 {
			return value.With(jsontree.Member{Key: m.Key})
		}
		return value.With(jsontree.Member{Key: m.Key, Value: e.edit(t.Child(m.Key), m.Value)})
	}
	i := e.IntN(len(items))
	switch {
	case action == 2:
		items = slices.Delete(items, i, i+1)
	case action == 3 && e.IntN(3) == 0:
		slices.Reverse(items)
	default:
		items[i] = e.edit(t.Item(), items[i])
	}
	return jsontree.NewArray(items...)
}

// editObject keeps clear of the object's identity, and of what derive passes over.
func (e editor) editObject(kind *kubeschema.Kind, object *jsontree.Node, times int) *jsontree.Node {
	places := [][]string{{"metadata", pick(e, "labels", "annotations", "finalizers")}}
	for _, m := range object.Members() {
		if m.Value.IsCollection() && m.Key != "metadata" {
			places = append(places, []string{m.Key}, []string{m.Key})
		}
	}
	for _, keys := range [][]string{{"spec"}, {"spec", "containers"}, {"spec", "containers"}} {
		if kind.Pod(object) != nil {
			places = append(places, slices.Concat(kind.PodPath, keys))
		}
	}
	for range times {
		keys := pick(e, places...)
		t := kind.Versions[0].Type.Child(keys...)
		if object.Get(keys...) == nil {
			object = object.Put(keys, e.value(t, 2))
		} else {
			object = object.Put(keys, e.edit(t, object.Get(keys...)))
		}
	}
	return object
}

// checkRandomEdits reports whether derive gave a rule. If it did, the rule must do all that derive promises.
func checkRandomEdits(t *testing.T, catalog *kubeschema.Catalog, seed uint64) (gaveRule bool) {
	e := editor{rand.New(rand.NewPCG(seed, 17))}
	document, err := yamlread.ReadOneManifest("", []byte(pick(e, pod, pod, deployment, deployment, cronJob, service, role, widget, widget, knative)))
	if err != nil {
		t.Fatal(err)
	}
	gvk, _ := kubeschema.KindOf(document.Value)
	kind := catalog.Kind(gvk.GroupKind())
	before := e.editObject(kind, document.Value, e.IntN(4))
	after := e.editObject(kind, before, 1+e.IntN(3))
	options := Options{Catalog: catalog, Templates: e.IntN(3) == 0}
	result, err := Rules(t.Context(), File{"before.json", before.JSON()}, File{"after.json", after.JSON()}, options)
	if _, isRefused := errors.AsType[*Refusal](err); isRefused {
		t.Logf("seed %d: %v", seed, err)
		return false
	}
	fail := func(format string, args ...any) {
		t.Helper()
		t.Errorf(format, args...)
		t.Fatalf("seed %d\nbefore %s\nafter  %s\n%s", seed, before.JSON(), after.JSON(), result.YAML)
	}
	definitions, readErr := rule.Read("rules.yaml", result.YAML)
	rules, compileErr := rule.CompileAll(definitions, catalog)
	if err := errors.Join(err, readErr, compileErr); err != nil {
		fail("%v", err)
	}
	if warnings := lint.Check(rules); len(warnings) > 0 && !options.Templates {
		fail("lint warns: %v", warnings)
	}

	got := before
	mutator, err := offline.NewMutator(t.Context(), rules, nil, offline.State{}, offline.Options{Pods: true, Notes: &traces{}})
	if err == nil {
		err = mutator.MutateFile(t.Context(), &yamledit.File{Data: before.JSON()}, func(r offline.Result) { got = r.Value })
	}
	if err != nil || !areStoredAlike(kind.Versions[0], got, after) {
		fail("got %v and %s", err, got.JSON())
	}
	return result.YAML != nil
}

// areStoredAlike shares no code with derive's own comparison.
func areStoredAlike(version kubeschema.Version, a, b *jsontree.Node) bool {
	// A custom kind's template keeps its metadata, with nothing in it, when its last label is removed.
	keys := []string{"spec", "template", "metadata"}
	if version.Go == nil {
		a, b = a.Put(keys, cmp.Or(a.Get(keys...), jsontree.NewObject())), b.Put(keys, cmp.Or(b.Get(keys...), jsontree.NewObject()))
	}
	if version.Type.Same(a, b) || version.Type.Same(b, a) {
		return true
	}
	if version.Go == nil {
		return false
	}
	first, second := reflect.New(version.Go).Interface(), reflect.New(version.Go).Interface()
	return json.Unmarshal(a.JSON(), first) == nil && json.Unmarshal(b.JSON(), second) == nil && equality.Semantic.DeepEqual(first, second)
}

func TestRandomEdits(t *testing.T) {
	const seeds = 1500
	catalog := kubeschema.NewCatalog()
	rules := 0
	for seed := range uint64(seeds) {
		if checkRandomEdits(t, catalog, seed) {
			rules++
		}
	}
	// Most of the others are not valid objects.
	if rules < seeds*2/5 {
		t.Errorf("only %d of %d edits gave a rule", rules, seeds)
	}
}

// FuzzRules gives derive any two texts. It may refuse them, but must not panic.
func FuzzRules(f *testing.F) {
	for _, c := range stepsOfChanges {
		f.Add(c.before, edited(c.before, c.edits...))
	}
	f.Add(deployment, servedDeployment)
	f.Fuzz(func(t *testing.T, before, after string) {
		if result, err := derived(t, before, after, false); err != nil && result.YAML != nil {
			t.Errorf("got both %v and a rule", err)
		}
	})
}
