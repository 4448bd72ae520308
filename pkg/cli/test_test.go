package cli

import "testing"

func TestTestCommand(t *testing.T) {
	const (
		reordered = "# why\nkind: ConfigMap\napiVersion: v1\nmetadata:\n  labels: {team: shop}\n  name: a\n"
		wrong     = "# why\nkind: ConfigMap\napiVersion: v1\nmetadata:\n  labels: {team: other}\n  name: a\n"
	)
	suite := func(namesAndTexts ...string) map[string]string {
		return overlay(withRule(labelRule, "s/rule.yaml", labelRule, "s/input.yaml", plainMap), withRule(labelRule, namesAndTexts...))
	}
	runInvocations(t, "test", map[string]invocation{
		"values are compared": {files: suite("s/expected.yaml", reordered), stdout: "ok   s/input.yaml\n1 passed, 0 failed\n"},
		"difference": {files: suite("s/expected.yaml", wrong), args: "s", exit: 1, stdout: `FAIL s/input.yaml: the result (+) is not as expected (-)
--- s/expected.yaml
+++ s/expected.yaml
@@ -2,5 +2,5 @@
 kind: ConfigMap
 apiVersion: v1
 metadata:
-  labels: {team: other}
+  labels: {team: shop}
   name: a
0 passed, 1 failed
`},
		"update keeps comments": {files: suite("s/expected.yaml", wrong), args: "--update",
			stdout: "wrote s/expected.yaml\n0 passed, 0 failed, 1 updated\n", written: map[string]string{"s/expected.yaml": reordered}},
		"missing": {files: suite(), exit: 1, stdout: "FAIL s/input.yaml: s/expected.yaml is missing; --update writes it\n0 passed, 1 failed\n"},
		"update of a missing file": {files: suite(), args: "--update s/input.yaml",
			stdout: "wrote s/expected.yaml\n0 passed, 0 failed, 1 updated\n", written: map[string]string{"s/expected.yaml": plainMap + teamLabel}},
		"other rules": {files: suite("s/expected.yaml", plainMap), args: "--preset none", stdout: "ok   s/input.yaml\n1 passed, 0 failed\n"},
		"bad file":    {files: suite("s/z.input.yaml", "a: ["), args: "--update", exit: 2, notes: []string{"s/z.input.yaml:1: invalid YAML"}},
		"no rule":     {files: withRule(labelRule, "s/input.yaml", plainMap), exit: 2, notes: []string{"no rule.yaml beside it"}},
		"no cases":    {exit: 2, notes: []string{"no input.yaml"}},
	})
}
