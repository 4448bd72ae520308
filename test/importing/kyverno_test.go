package importing_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var (
	// These are what the CLI would call a registry or a server for, even without its flags --registry and --cluster.
	kyvernoNetworkUse = regexp.MustCompile(`"verifyImages"|ImageValidatingPolicy|\bGetMetadata\(|\bhttp\s*\.\s*(Get|Post|Client)\(`)

	kyvernoPatched = regexp.MustCompile(`(?s)\npolicy \S+ applied to (\S+):\n(.*?)\n---\n`)
	kyvernoError   = regexp.MustCompile(`\nerror while applying mutate policy \S+ -> resource (\S+) \nerror: +(.*)`)
	// kyvernoGaveUp is logged, with the object's name alone, if the CLI could not run the policy at all.
	kyvernoGaveUp = regexp.MustCompile(`failed to apply policies on resource (\S+) \((.*)`)
	kyvernoPanic  = regexp.MustCompile(`(?m)^panic: .*`)
)

// runKyverno returns what the real Kyverno CLI makes of each object, under a ClusterPolicy, a Policy or a
// MutatingPolicy. The flags are added to those of kyverno apply.
func runKyverno(t *testing.T, policy string, in inputs, flags ...string) []result {
	t.Helper()
	dir := t.TempDir()
	policies := parseObjects(t, policy)
	for _, p := range policies {
		if use := kyvernoNetworkUse.FindString(compactJSON(p)); use != "" {
			t.Fatalf("the policy has %s, for which the Kyverno CLI would use the network", use)
		}
		standInForCluster(p, in)
	}
	sent := make([]object, len(in.objects))
	for i, o := range in.objects {
		sent[i] = withRequestNamespace(o)
	}
	writeObjects(t, dir, "policy.yaml", policies...)
	writeObjects(t, dir, "objects.yaml", sent...)
	writeObjects(t, dir, "values.yaml", kyvernoValues(in))
	writeObjects(t, dir, "user.yaml", object{
		"apiVersion": "cli.kyverno.io/v1alpha1", "kind": "UserInfo", "userInfo": object{"username": in.user, "groups": in.groups},
	})
	args := []string{"apply", "policy.yaml", "--resource=objects.yaml", "--values-file=values.yaml", "--userinfo=user.yaml", "--continue-on-fail", "--remove-color", "-v=2"}
	ran := runIn(t, dir, testenv.Tool(t, "kyverno"), append(args, flags...)...)

	// One object can crash the CLI, so the others are run again without it.
	if crash := kyvernoPanic.FindString(ran.stderr); crash != "" {
		if len(sent) == 1 {
			return []result{{failure: crash}}
		}
		first, second := in, in
		first.objects, second.objects = in.objects[:len(sent)/2], in.objects[len(sent)/2:]
		return append(runKyverno(t, policy, first, flags...), runKyverno(t, policy, second, flags...)...)
	}
	if !strings.Contains(ran.stdout, "\npass: ") || strings.Contains(ran.stdout, "Applying 0 policy") || strings.Contains(ran.stderr, "policy validation error") {
		t.Fatalf("Kyverno did not run the policy:\n%s\n%s", ran.stdout, ran.stderr)
	}
	return readKyvernoResults(t, ran, in.objects)
}

func readKyvernoResults(t *testing.T, ran finished, objects []object) []result {
	t.Helper()
	patched, failures, gaveUp := submatchesByKey(kyvernoPatched, ran.stdout), submatchesByKey(kyvernoError, ran.stdout), submatchesByKey(kyvernoGaveUp, ran.stderr)
	results := make([]result, len(objects))
	for i, o := range objects {
		id := objectID(withRequestNamespace(o))
		if failures[id] != "" {
			results[i].failure = failures[id]
			continue
		}
		if patched[id] == "" {
			results[i] = result{object: o, failure: gaveUp[accessors(o).GetName()]}
			continue
		}
		printed := parseObjects(t, patched[id]+"\n")
		if len(printed) == 0 {
			results[i].failure = "Kyverno printed an empty object"
			continue
		}
		accessors(printed[0]).SetNamespace(accessors(o).GetNamespace())
		results[i].object = printed[0]
	}
	return results
}

// submatchesByKey maps the first group of each match to the second. The last match of a key wins.
func submatchesByKey(pattern *regexp.Regexp, text string) map[string]string {
	byKey := map[string]string{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		byKey[match[1]] = match[2]
	}
	return byKey
}

// withRequestNamespace gives an object the namespace that the CLI takes for its request. The CLI puts
// whatever has none in "default", while the API server sends a Namespace as being in itself.
func withRequestNamespace(o object) object {
	u := accessors(runtime.DeepCopyJSON(o))
	if u.GetKind() == "Namespace" {
		u.SetNamespace(u.GetName())
	}
	if u.GetNamespace() == "" {
		u.SetNamespace("default")
	}
	return u.Object
}

func kyvernoValues(in inputs) object {
	operation := "CREATE"
	if in.update {
		operation = "UPDATE"
	}
	return object{
		"apiVersion": "cli.kyverno.io/v1alpha1", "kind": "Values",
		"namespaces": in.namespaces, "globalValues": object{"request.operation": operation},
	}
}

// standInForCluster turns each context entry that reads an object from the cluster, which the CLI would pass over,
// into a variable that picks it from a table. Kyverno still works out the name, and fails if there is no such object.
func standInForCluster(policy object, in inputs) {
	eachObjectIn(policy["spec"], func(parent object) {
		entries, _ := parent["context"].([]any)
		for _, entry := range entries {
			entry, _ := entry.(object)
			if configMap, ok := entry["configMap"].(object); ok {
				name, _ := configMap["name"].(string)
				namespace, _ := configMap["namespace"].(string)
				if namespace == "" {
					namespace = "default"
				}
				delete(entry, "configMap")
				entry["variable"] = variableForGet("/api/v1/namespaces/"+namespace+"/configmaps/"+name, in)
			}
			if call, ok := entry["apiCall"].(object); ok && call["urlPath"] != nil {
				path, _ := call["urlPath"].(string)
				variable := variableForGet(path, in)
				if query, ok := call["jmesPath"].(string); ok {
					variable["jmesPath"] = variable["jmesPath"].(string) + " | " + query
				}
				if fallback, ok := call["default"]; ok {
					variable["default"] = fallback
				}
				delete(entry, "apiCall")
				entry["variable"] = variable
			}
		}
	})
}

// variableForGet has the objects that apply's lookups would find, of the resources that the path names.
func variableForGet(path string, in inputs) object {
	table := object{}
	for _, o := range slices.Concat(in.objects, in.stored, in.namespaces) {
		u := accessors(o)
		resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
		if !strings.Contains(path, "/"+resource.Resource+"/") {
			continue
		}
		prefix := "/apis/" + u.GetAPIVersion()
		if resource.Group == "" {
			prefix = "/api/" + u.GetAPIVersion()
		}
		if u.GetNamespace() != "" {
			prefix += "/namespaces/" + u.GetNamespace()
		}
		table[prefix+"/"+resource.Resource+"/"+u.GetName()] = o
	}
	return object{"value": table, "jmesPath": `"` + path + `"`}
}
