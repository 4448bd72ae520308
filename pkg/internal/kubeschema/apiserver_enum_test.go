//go:build !unit

package kubeschema

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// An enumField is the first place where a field with an enum occurs in a built-in kind.
type enumField struct {
	resource apiResource
	// path has itemStep for each list on the way.
	path []string
	// model and key name the field as OpenAPI does.
	model, key string
	values     []string
}

const itemStep = "[0]"

func (f enumField) String() string { return strings.TrimPrefix(f.model, "io.k8s.api.") + "." + f.key }

func enumFields() []enumField {
	var fields []enumField
	seen := map[reflect.Type]bool{}
	var search func(r apiResource, path []string, t *Type)
	search = func(r apiResource, path []string, t *Type) {
		if t.Shape != Struct || seen[t.Model] {
			return
		}
		seen[t.Model] = true
		for _, key := range slices.Sorted(maps.Keys(t.Fields)) {
			below, child := slices.Concat(path, []string{key}), t.Child(key)
			if child.Shape == List {
				below, child = append(below, itemStep), child.Elem
			}
			if child.Enum != nil {
				fields = append(fields, enumField{r, below, modelName(t.Model), key, child.Enum})
			}
			// Validation looks at neither of these when an object is created.
			if key != "status" && key != "ephemeralContainers" {
				search(r, below, child)
			}
		}
	}
	catalog := NewCatalog()
	for _, r := range builtinResources {
		// The API server never sends these to a webhook.
		if r.group != "admissionregistration.k8s.io" {
			kind := catalog.Kind(r.groupKind())
			search(r, nil, kind.Version(r.version).Type)
		}
	}
	return fields
}

func testPublishedEnums(t *testing.T, config *rest.Config) {
	type property struct {
		Enum  []string
		Items struct{ Enum []string }
	}
	var document struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]property }
		}
	}
	groupVersions, err := discovery.NewDiscoveryClientForConfigOrDie(config).OpenAPIV3().Paths()
	testenv.Must(t, err)
	for _, groupVersion := range groupVersions {
		text, err := groupVersion.Schema("application/json")
		testenv.Must(t, err)
		testenv.Must(t, json.Unmarshal(text, &document)) // Each adds to the map of schemas.
	}

	compared := 0
	for _, field := range enumFields() {
		published := document.Components.Schemas[field.model].Properties[field.key]
		for _, value := range slices.Concat(published.Enum, published.Items.Enum) {
			compared++
			if !slices.Contains(field.values, value) && !publishedButRefused[field.String()+"="+value] {
				t.Errorf("%s: the API server publishes %q, and the table has only %q", field, value, field.values)
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d published values were compared", compared)
	}
}

// publishedButRefused has the values of a shared type that one field's validation refuses.
var publishedButRefused = map[string]bool{"storage.v1.StorageClass.reclaimPolicy=Recycle": true}

// A value outside the table must be one that validation refuses too. The object
// around it need not be valid, since the API server lists every problem.
func testEnforcedEnums(t *testing.T, api client.Client) {
	var surroundings map[string]map[string]any
	readFixture(t, "testdata/enums.yaml", &surroundings)

	for _, field := range enumFields() {
		create := func(value string) error {
			return api.Create(t.Context(), field.objectWith(value, surroundings[field.String()]), client.DryRunAll)
		}
		withRightValue := create(field.values[len(field.values)-1])
		if isNewerThanServer(withRightValue) {
			continue
		}
		for _, wrong := range []string{"Wrong", ""} {
			if slices.Contains(field.values, wrong) {
				continue
			}
			problems := problemsIn(create(wrong)).Difference(problemsIn(withRightValue))
			if problems.Len() == 0 {
				t.Errorf("%s: the table refuses %q, and the API server does not", field, wrong)
			}
			for problem := range problems {
				for _, value := range supportedValues(problem) {
					if !slices.Contains(field.values, value) {
						t.Errorf("%s: the API server supports %q, and the table has only %q", field, value, field.values)
					}
				}
			}
		}
	}
}

func isNewerThanServer(err error) bool {
	return meta.IsNoMatchError(err) || apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "unknown field")
}

// objectWith returns an object that has only the value, and what is at the paths of around.
func (f enumField) objectWith(text string, around map[string]any) *unstructured.Unstructured {
	var value any = text
	for _, step := range slices.Backward(f.path) {
		if step == itemStep {
			value = []any{value}
		} else {
			value = map[string]any{step: value}
		}
	}
	object := &unstructured.Unstructured{Object: value.(map[string]any)}
	object.SetAPIVersion(metav1.GroupVersion{Group: f.resource.group, Version: f.resource.version}.String())
	object.SetKind(f.resource.kind)
	for _, path := range slices.Sorted(maps.Keys(around)) {
		put(object.Object, keysOf(path), around[path])
	}
	object.SetNamespace("default")
	object.SetName("test")
	return object
}

// problemsIn returns each reason that a refusal gives.
func problemsIn(err error) sets.Set[string] {
	problems := sets.New[string]()
	status, refused := errors.AsType[*apierrors.StatusError](err)
	if !refused {
		return problems
	}
	if !apierrors.IsInvalid(err) {
		return problems.Insert(status.Error())
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		problems.Insert(cause.Field + ": " + cause.Message)
	}
	return problems
}

var quoted = regexp.MustCompile(`"([^"]*)"`)

func supportedValues(message string) []string {
	_, list, _ := strings.Cut(message, "supported values:")
	var values []string
	for _, match := range quoted.FindAllStringSubmatch(list, -1) {
		values = append(values, match[1])
	}
	return values
}
