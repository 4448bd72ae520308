package cli

import (
	"strings"
	"testing"
)

func TestARepeatedKeyIsAWarningOnlyInAManifest(t *testing.T) {
	const (
		repeated = plainMap + "  labels:\n    app: first\n    app: last\n"
		warning  = `:7: warning: duplicate key "app", which has another value on line 6`
		refusal  = `: duplicate key "team", which has another value`
	)
	lastCounts := mutationText(`match: {kinds: [ConfigMap], when: "object.metadata.labels.app == 'last'"}, ` + labelSteps)
	sloppyRule := strings.Replace(labelRule, "team: shop", "team: a, team: shop", 1)
	files := withRule(lastCounts, "m.yaml", repeated, "sloppy.yaml", sloppyRule,
		"s/rule.yaml", lastCounts, "s/input.yaml", repeated, "s/expected.yaml", repeated+"    team: shop\n")
	const test = `[{"op":"test","path":"/metadata/labels/app","value":"last"}]`
	runInvocations(t, "", map[string]invocation{
		"apply":  {files: files, args: "apply --rules r.yaml -f m.yaml", stdout: repeated + "    team: shop\n", notes: []string{"m.yaml" + warning}},
		"old":    {files: files, args: "apply --preset none --old m.yaml", stdin: plainMap, stdout: plainMap, notes: []string{"m.yaml" + warning}},
		"test":   {files: files, args: "test s", stdout: "ok   s/input.yaml\n1 passed, 0 failed\n", notes: []string{"s/input.yaml" + warning}},
		"repair": {files: files, args: "repair -f m.yaml -p " + test, stdout: test + "\n", notes: []string{"m.yaml" + warning}},

		"rule":  {files: files, args: "apply --rules sloppy.yaml -f m.yaml", exit: 2, notes: []string{"sloppy.yaml:4" + refusal}},
		"patch": {files: files, args: `repair -f m.yaml -p [{"team":1,"team":2}]`, exit: 2, notes: []string{"--patch:1" + refusal}},
		"function's rule": {files: files, args: "apply", exit: 2, notes: []string{"kubegraft: <stdin>:7" + refusal},
			stdin: "kind: ResourceList\nitems: []\nfunctionConfig:\n  " + strings.ReplaceAll(sloppyRule, "\n", "\n  ")},
	})
}
