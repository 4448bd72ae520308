package cli

import "testing"

func TestDerive(t *testing.T) {
	const (
		head = "---\n# This matches more than the object that it was derived from. Narrow match before you install it.\n" +
			"apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata:\n  name: "
		teamSpec = "\nspec:\n  match:\n    kinds: [ConfigMap]\n  steps:\n    - default:\n        metadata:\n          labels:\n            team: shop\n"
		zone     = "apiVersion: example.com/v1\nkind: Zone\nmetadata: {name: a}\n"
	)
	files := map[string]string{
		"a.yaml": plainMap, "b.yaml": plainMap + teamLabel, "a.json": plainJSON,
		"windows.yaml": "\ufeff---\r\napiVersion: v1\r\nkind: List\r\nitems:\r\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {team: shop}}}\r\n---\r\n",
		"skip.yaml":    plainMap + "  annotations: {kubegraft.io/skip: a}\n",
		"secret.yaml":  secretText, "login.yaml": secretText + "stringData: {password: hunter2}\n",
		"zone.yaml": zone, "typo.yaml": zone + "spec: {prots: {a: b}}\n", "crd.yaml": zoneCRD,
	}
	runInvocations(t, "derive", map[string]invocation{
		"files":     {files: files, args: "a.yaml b.yaml", stdout: head + "configmap-a" + teamSpec},
		"a name":    {files: files, args: "a.json windows.yaml --name team", stdout: head + "team" + teamSpec},
		"stdin":     {files: files, args: "- b.yaml", stdin: plainJSON, stdout: head + "configmap-a" + teamSpec},
		"identical": {files: files, args: "a.yaml a.json", notes: []string{"a.yaml and a.json do not differ"}},
		"a Secret": {
			files: files, args: "secret.yaml login.yaml", notes: []string{"has a Secret's values in it"},
			stdout: head + "secret-b\nspec:\n  match:\n    kinds: [Secret]\n  steps:\n    - default:\n        stringData:\n          password: hunter2\n",
		},

		"a held edit": {files: files, args: "a.yaml skip.yaml", exit: 1, notes: []string{"skip.yaml:5: ConfigMap a: ", "(skip guard: only the user"}},
		"with a CRD":  {files: files, args: "zone.yaml typo.yaml --crd crd.yaml", exit: 1, notes: []string{`typo.yaml:4: Zone a: spec.prots: unknown field "prots"`}},

		"one file":     {files: files, args: "a.yaml", exit: 2, notes: []string{"give two files"}},
		"no such file": {files: files, args: "a.yaml c.yaml", exit: 2, notes: []string{"c.yaml"}},
		"stdin twice":  {files: files, args: "- -", exit: 2, notes: []string{"only one"}},
		"a bad name":   {files: files, args: "a.yaml b.yaml --name My_Rule", exit: 2, notes: []string{"--name"}},
	})
}
