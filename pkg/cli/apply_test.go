package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestApplyOutput(t *testing.T) {
	powerShell := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
	item := func(text string) string {
		return "- " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	tree := withRule(labelRule, "d/a.yaml", plainMap, "d/e/b.yml", secretText, "d/notes.txt", "{", "d/.hidden.yaml", "{")
	runInvocations(t, "apply --rules r.yaml", map[string]invocation{
		"stream":      {stdin: "---\n" + secretText + "---\n---\n" + plainMap, stdout: "---\n" + secretText + "---\n---\n" + plainMap + teamLabel},
		"empty":       {args: "-f -"},
		"settled":     {stdin: plainMap + teamLabel, stdout: plainMap + teamLabel},
		"kube-system": {args: "-n kube-system", stdin: plainMap, stdout: plainMap + teamLabel},
		"PowerShell":  {files: withRule(powerShell(labelRule)), stdin: powerShell(plainMap), stdout: powerShell(plainMap + teamLabel)},
		"JSON":        {stdin: plainJSON, stdout: strings.Replace(plainJSON, `"a"`, `"a","labels":{"team":"shop"}`, 1)},
		"List": {
			stdin:  "kind: List\nitems:\n" + item(plainMap) + item(secretText) + item(plainMap),
			stdout: "kind: List\nitems:\n" + item(plainMap+teamLabel) + item(secretText) + item(plainMap+teamLabel)},
		"List from the API server": {
			stdin:  "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n",
			stdout: "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a, labels: {team: shop}}\n"},
		"directory": {files: tree, args: "-f d -f d/a.yaml", stdout: plainMap + teamLabel + "---\n" + secretText},
		"as JSON": {args: "-o json", stdin: plainMap, stdout: `{
  "apiVersion": "v1",
  "kind": "ConfigMap",
  "metadata": {
    "name": "a",
    "labels": {
      "team": "shop"
    }
  }
}
`},
		"as patches": {args: "-o patch", stdin: secretText + "---\nkind: List\nitems:\n" + item(plainMap), stdout: "[]\n" + teamPatch},
		"as a diff": {files: tree, args: "-f d -o diff",
			stdout: "--- d/a.yaml\n+++ d/a.yaml\n@@ -2,3 +2,5 @@\n kind: ConfigMap # c\n metadata:\n   name: a\n+  labels:\n+    team: shop\n"},
		"check":         {files: tree, args: "-f d --check", exit: 1, notes: []string{"d/a.yaml:1: ConfigMap a would change"}},
		"check, clean":  {args: "--check", stdin: secretText},
		"in place":      {files: tree, args: "-f d --in-place", notes: []string{"ConfigMap a changed"}, written: map[string]string{"d/a.yaml": plainMap + teamLabel}},
		"kustomization": {files: withRule(labelRule, "d/kustomization.yaml", "resources: []\n"), args: "-f d --check"},
	})
}

func TestApplyRefusals(t *testing.T) {
	bad := func(args, text, note string) invocation {
		return invocation{files: withRule(labelRule, "d/a.yaml", plainMap, "d/z.yaml", plainMap+"---\n"+text), args: args, exit: 2, notes: []string{note}}
	}
	runInvocations(t, "apply --rules r.yaml", map[string]invocation{
		"syntax":            bad("-f d", "a: 1\n b: 2\n", "d/z.yaml:7: invalid YAML"),
		"syntax, in place":  bad("-f d -i", "a: [\n", "d/z.yaml:6: invalid YAML"),
		"Helm template":     bad("-f d -o json", "kind: {{ .Values.kind }}\n", "d/z.yaml:6: this is not YAML but an unrendered Helm template"),
		"no kind":           bad("-f d -o patch", "apiVersion: v1\n", "d/z.yaml:6: this is not a Kubernetes object: it has no kind"),
		"item of a List":    bad("-f d", "kind: List\nitems:\n- 5\n", "d/z.yaml:8: this is a number"),
		"absent file":       bad("-f d -f absent.yaml", "", "absent.yaml"),
		"argument":          bad("d", "", "put -f before"),
		"format":            bad("-f d -o xml", "", "use yaml, json, patch or diff"),
		"in place of stdin": bad("-i", "", "--in-place cannot change standard input"),
		"in place as JSON":  bad("-f d -i -o json", "", "--in-place keeps each file's format"),
		"check in place":    bad("-f d -i --check", "", "does not go with --in-place"),
		"empty rule file":   {files: withRule("# to do\n"), args: "--check", stdin: plainMap, exit: 2, notes: []string{"r.yaml: there are no rules here"}},
		"wrong apiVersion":  {args: "--check", stdin: "apiVersion: v1\nkind: Deployment\n", notes: []string{`warning: apiVersion v1 has no kind "Deployment"`}},
		"stdin twice":       bad("-f - --old -", "", "only once"),
		"unrelated --old":   {files: withRule(labelRule, "old.yaml", secretText), args: "--old old.yaml", stdin: plainMap, exit: 2, notes: []string{"old.yaml: no object"}},
	})
	t.Run("no rules", invocation{args: "apply", stdin: plainMap, exit: 2, notes: []string{"--rules or --preset"}}.check)
}

func TestApplyRequest(t *testing.T) {
	const namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {tier: gold}}\n"
	matching := func(match string, namesAndTexts ...string) map[string]string {
		return withRule(mutationText("match: {kinds: [ConfigMap], "+match+"}, "+labelSteps), namesAndTexts...)
	}
	const gold = "namespaceSelector: {matchLabels: {tier: gold}}"
	runInvocations(t, "apply --rules r.yaml -o patch", map[string]invocation{
		"given namespace": {files: matching("namespaces: [shop]"), args: "-n shop", stdin: plainMap + "---\n" + plainMap + "  namespace: own\n", stdout: teamPatch + "[]\n"},
		"labels by flag":  {files: matching(gold), args: "--namespace-labels a=b,tier=gold", stdin: plainMap, stdout: teamPatch},
		"labels by file":  {files: matching(gold, "ns.yaml", namespace), args: "--namespace-file ns.yaml", stdin: plainMap, stdout: teamPatch},
		"labels unknown":  {files: matching(gold), stdin: plainMap, stdout: "[]\n", notes: []string{`reads namespace "default"`}},
		"user":            {files: matching(`when: "request.userInfo.username == 'ci' && 'ops' in request.userInfo.groups"`), args: "--as ci --as-group ops", stdin: plainMap, stdout: teamPatch},
		"update": {files: matching("operations: [UPDATE]", "old.yaml", plainMap+"  namespace: default\n"), args: "--old old.yaml",
			stdin: plainMap + "---\n" + strings.Replace(plainMap, "name: a", "name: new", 1), stdout: teamPatch + "[]\n"},
	})
}

func TestApplyExplains(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: i}]}\n"
	invocation{
		files: withRule(mutationText("match: {kinds: [Pod]}, "+labelSteps), "old.yaml", pod),
		args:  "apply --rules r.yaml --preset dns-single-request-reopen --old old.yaml -o patch --explain",
		stdin: pod + "---\n" + secretText, stdout: teamPatch + "[]\n",
		notes: []string{
			"<stdin>:1: Pod p (UPDATE)\n", "  mine: matched\n    changed metadata.labels", "    held back spec.dnsConfig", "(frozen guard: ",
			"<stdin>:6: Secret b (CREATE)\n", "  mine: not matched: ",
		},
	}.check(t)
}

const zoneCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: zones.example.com}
spec:
  group: example.com
  names: {kind: Zone, plural: zones}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, properties: {ports: {type: object, additionalProperties: {type: string}}}}}
`

func TestApplyKnowsTheScopeOfACRD(t *testing.T) {
	const zone = "apiVersion: example.com/v1\nkind: Zone\nmetadata: {name: z}\n"
	files := withRule(mutationText("match: {kinds: [example.com/Zone], namespaces: [shop]}, "+labelSteps), "crd.yaml", zoneCRD)
	runInvocations(t, "apply --rules r.yaml -o patch", map[string]invocation{
		"with": {files: files, args: "--crd crd.yaml", stdin: zone, stdout: teamPatch},
		"of an old sort": {files: withRule(labelRule, "crd.yaml", strings.Replace(zoneCRD, "io/v1", "io/v1beta1", 1)), args: "--crd crd.yaml",
			exit: 2, notes: []string{"crd.yaml:1: CustomResourceDefinition zones.example.com: want apiVersion"}},
		"without": {files: files, stdin: zone, stdout: "[]\n"},
	})
}

func TestWaitForInputEndsWithTheContext(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, args := range []string{"apply --preset none", "repair -f - -p []"} {
		if err := Run(ctx, strings.Fields(args), Streams{In: silent, Out: io.Discard, Err: io.Discard}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want the context's error", args, err)
		}
	}
}

func TestColourDiff(t *testing.T) {
	want := "\x1b[36m@@ -1 +1 @@\x1b[0m\n a\n\x1b[31m-b\x1b[0m\n\x1b[32m+c\x1b[0m\n"
	if diff := cmp.Diff(want, colourDiff("@@ -1 +1 @@\n a\n-b\n+c\r\n")); diff != "" {
		t.Error(diff)
	}
}
