package cli

import (
	"testing"
)

func TestApplyLeavesOutWhatOptsOut(t *testing.T) {
	const (
		labels    = `labels: {kubegraft.io/ignore: "true"}`
		ignored   = plainMap + "  " + labels + "\n"
		namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, " + labels + "}\n"
		added     = `[{"op":"add","path":"/metadata/labels/team","value":"shop"}]` + "\n"
	)
	runInvocations(t, "apply --rules r.yaml -o patch", map[string]invocation{
		"object":        {stdin: ignored, stdout: "[]\n"},
		"no label":      {args: "--opt-out-label=", stdin: ignored, stdout: added},
		"another label": {args: "--opt-out-label=own", stdin: ignored + "---\n" + plainMap + `  labels: {own: "true"}`, stdout: added + "[]\n"},
		"namespace in the input": {args: "--explain", stdin: plainMap + "  namespace: shop\n---\n" + namespace + "---\n" + plainMap, stdout: "[]\n[]\n" + teamPatch,
			notes: []string{"ConfigMap shop/a is left out: its namespace has the label kubegraft.io/ignore"}},
		"namespace by file": {files: withRule(labelRule, "ns.yaml", namespace), args: "--namespace-file ns.yaml", stdin: plainMap, stdout: "[]\n"},
		"namespace by flag": {args: "--namespace-labels kubegraft.io/ignore=true", stdin: plainMap, stdout: "[]\n"},
	})
	t.Run("test", invocation{
		files: map[string]string{"rule.yaml": labelRule, "input.yaml": ignored, "expected.yaml": ignored},
		args:  "test", stdout: "ok   input.yaml\n1 passed, 0 failed\n",
	}.check)
}
