package cli

import (
	"strings"
	"testing"
)

func labelPolicy(name, value string) string {
	return "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: " + name + "}\nspec:\n  rules:\n    - name: " + name +
		"\n      match: {resources: {kinds: [ConfigMap]}}\n      mutate: {patchStrategicMerge: {metadata: {labels: {team: " + value + "}}}}\n"
}

const importedLabel = `---
# From the ClusterPolicy a.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: a
spec:
  match:
    kinds: [ConfigMap]
  steps:
    - set:
        metadata:
          labels:
            team: shop
`

func TestImport(t *testing.T) {
	policy := labelPolicy("a", "shop")
	asListed := "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(policy, "\n", "\n  ") +
		"  admission: true\n    background: true\n    validationFailureAction: Audit\n  status: {ready: true}\n"
	// An API server leaves the type out of the items of a built-in kind's list.
	_, untyped, _ := strings.Cut(policy, "kind: ClusterPolicy\n")
	asServed := "apiVersion: kyverno.io/v1\nkind: ClusterPolicyList\nitems:\n- " + strings.ReplaceAll(untyped, "\n", "\n  ")
	exception := "apiVersion: kyverno.io/v2\nkind: PolicyException\nmetadata: {name: e}\nspec:\n  exceptions: [{policyName: a, ruleNames: [a]}]\n"
	others := "apiVersion: policies.kyverno.io/v1\nkind: GeneratingPolicy\n---\napiVersion: constraints.gatekeeper.sh/v1beta1\nkind: Labels\n---\n" + plainMap
	converted := []string{"converted 1 of 1 mutating policy into 1 rule\n"}
	runInvocations(t, "import", map[string]invocation{
		"a directory": {
			files: map[string]string{"p/a.yaml": policy, "p/more/b.yml": others}, args: "-f p", stdout: importedLabel,
			notes: append(converted, "left for another tool: 1 generate rule, 1 validate rule\n", "passed over 1 object of other kinds: ConfigMap\n"),
		},
		"what kubectl prints":    {args: "-f -", stdin: asListed, stdout: importedLabel, notes: converted},
		"a list of one kind":     {args: "-f -", stdin: asServed, stdout: importedLabel, notes: converted},
		"as Windows saves it":    {args: "-f -", stdin: "\ufeff---\r\n" + strings.ReplaceAll(policy, "\n", "\r\n") + "---\r\n", stdout: importedLabel, notes: converted},
		"audit":                  {args: "--audit -f -", stdin: policy, stdout: strings.Replace(importedLabel, "  steps:", "  mode: Audit\n  steps:", 1), notes: converted},
		"no policy that mutates": {args: "-f -", stdin: others, notes: []string{"converted 0 of 0"}},
		"two that conflict": {
			args: "-f -", stdin: policy + "---\n" + labelPolicy("9th", "mall"), stdout: importedLabel, exit: 1,
			notes: []string{"<stdin>:15: ClusterPolicy 9th is left out: spec.rules[0]: the ClusterPolicy a gives metadata.labels.team another value", "converted 1 of 2"},
		},
		"an exception": {args: "-f -", stdin: policy + "---\n" + exception, exit: 1, notes: []string{"<stdin>:14: ClusterPolicy a is left out: spec.exceptions[0].policyName: a PolicyException"}},
		"a key twice":  {args: "-f -", stdin: labelPolicy("a", "shop, team: mall"), exit: 1, notes: []string{"<stdin>:8: ClusterPolicy a is left out", `"team"`}},
		"a name with an escape": {
			args: "-f -", stdin: labelPolicy(`"a\e[2J"`, `"{{ b }}"`), exit: 1, notes: []string{`ClusterPolicy a\u001b[2J is left out`},
		},
		"bad YAML beside a policy": {args: "-f -", stdin: policy + "---\na: [", exit: 2, notes: []string{"<stdin>:10"}},
		"no group":                 {args: "-f -", stdin: strings.Replace(policy, "kyverno.io/", "", 1), exit: 2, notes: []string{"has no group"}},
		"no input":                 {args: "-f -", exit: 2, notes: []string{"no objects"}},
		"no file":                  {exit: 2, notes: []string{"give -f"}},
	})
}
