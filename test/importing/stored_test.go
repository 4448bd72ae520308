package importing_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// storedDiff has a line for each place where two objects would differ once stored, as PATH: WANT, but got GOT.
// It is empty if there is none.
func storedDiff(want, got object) string {
	return strings.Join(diffLines("", asStored(want), asStored(got)), "\n")
}

// asStored takes a built-in object through its Go type, as the API server does. That drops unknown fields
// and most zero values, and respells quantities. An object that does not fit its type stays as it is.
func asStored(o object) object {
	stored := runtime.DeepCopyJSON(o)
	typed, err := scheme.Scheme.New(accessors(o).GroupVersionKind())
	if err != nil || utiljson.Unmarshal([]byte(compactJSON(o)), typed) != nil {
		// In a custom kind, only the metadata has a Go type, and an empty map elsewhere may mean something.
		dropEmpty(stored["metadata"])
		return stored
	}
	if secret, ok := typed.(*corev1.Secret); ok {
		moveStringData(secret)
	}
	stored, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		panic(err)
	}
	eachObjectIn(stored, defaultVolumeSources)
	dropEmpty(stored)
	return stored
}

// defaultVolumeSources does as the API server does with a volume that has only a name. Kyverno
// relies on that, since it drops the empty map of emptyDir: {} from a patch.
func defaultVolumeSources(podSpec object) {
	volumes, _ := podSpec["volumes"].([]any)
	for _, volume := range volumes {
		if volume, ok := volume.(object); ok && len(volume) == 1 {
			volume["emptyDir"] = object{}
		}
	}
}

func moveStringData(secret *corev1.Secret) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, value := range secret.StringData {
		secret.Data[key] = []byte(value)
	}
	secret.StringData = nil
}

// dropEmpty removes the nulls and the empty maps that mean nothing.
func dropEmpty(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropEmpty(item)
		}
	case object:
		for key, member := range value {
			dropEmpty(member)
			members, isMap := member.(object)
			if member == nil || isMap && len(members) == 0 && !meansSomethingEmpty(key) {
				delete(value, key)
			}
		}
	}
}

// meansSomethingEmpty is true of the sources of a volume that need no field, and of the selectors that match everything.
func meansSomethingEmpty(key string) bool {
	return slices.Contains([]string{"emptyDir", "downwardAPI", "projected", "selector", "labelSelector", "namespaceSelector", "podSelector"}, key)
}

func diffLines(path string, want, got any) []string {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	var lines []string
	wantMap, wantIsMap := want.(object)
	gotMap, gotIsMap := got.(object)
	if wantIsMap && gotIsMap {
		both := maps.Clone(wantMap)
		maps.Copy(both, gotMap)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			lines = append(lines, diffLines(strings.TrimPrefix(path+"."+key, "."), wantMap[key], gotMap[key])...)
		}
		if len(lines) > 0 {
			return lines
		}
	}
	wantList, wantIsList := want.([]any)
	gotList, gotIsList := got.([]any)
	if wantIsList && gotIsList {
		wantNames, gotNames := itemNames(wantList), itemNames(gotList)
		if !slices.Equal(wantNames, gotNames) && !slices.Contains(wantNames, "") && !slices.Contains(gotNames, "") {
			return []string{fmt.Sprintf("%s[*].name: %v, but got %v", path, wantNames, gotNames)}
		}
		if len(wantList) == len(gotList) {
			for i := range wantList {
				lines = append(lines, diffLines(fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i])...)
			}
			return lines
		}
	}
	return []string{fmt.Sprintf("%s: %s, but got %s", path, compactJSON(want), compactJSON(got))}
}

func itemNames(items []any) []string {
	names := make([]string, len(items))
	for i, item := range items {
		item, _ := item.(object)
		names[i], _ = item["name"].(string)
	}
	return names
}

func TestStoredDiff(t *testing.T) {
	for _, c := range []struct {
		a, b   string
		differ bool
	}{
		{a: `hostNetwork: false, nodeSelector: {}, securityContext: {}, tolerations: []`},
		{a: `overhead: {cpu: 0.5}`, b: `overhead: {cpu: 500m}`},
		{a: `overhead: {cpu: 0.5}`, b: `overhead: {cpu: 501m}`, differ: true},
		{a: `automountServiceAccountToken: false`, differ: true},
		{a: `nodeSelector: {a: ""}`, differ: true},
		{a: `nodeSelector: {a: 1}`, b: `nodeSelector: {a: "1"}`, differ: true},
		{a: `volumes: [{name: a, emptyDir: {}}]`, b: `volumes: [{name: a}]`},
		{a: `volumes: [{name: a, emptyDir: {}}]`, b: `volumes: [{name: a, downwardAPI: {}}]`, differ: true},
		{a: `containers: [{name: a}, {name: b}]`, b: `containers: [{name: b}, {name: a}]`, differ: true},
	} {
		pods := parseObjects(t, fmt.Sprintf("apiVersion: v1\nkind: Pod\nspec: {%s}\n---\napiVersion: v1\nkind: Pod\nspec: {%s}", c.a, c.b))
		if diff := storedDiff(pods[0], pods[1]); (diff != "") != c.differ {
			t.Errorf("{%s} and {%s}: the diff is %q", c.a, c.b, diff)
		}
	}
}
