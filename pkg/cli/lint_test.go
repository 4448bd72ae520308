package cli

import "testing"

func TestLint(t *testing.T) {
	runInvocations(t, "lint", map[string]invocation{
		"clean": {args: "r.yaml --preset run-as-non-root", notes: []string{"2 rules checked"}},
		"warning": {
			files: withRule(mutationText("match: {kinds: [serving.knative.dev/Service]}, steps: [{target: Containers, set: {tty: true}}]")),
			args:  "--rules r.yaml", exit: 1,
			stdout: `r.yaml:4: rule "mine": spec.steps[0].set.tty: warning: Knative forbids this field; match its Pods instead` + "\n",
		},
		"does not load": {files: withRule(mutationText("match: {kinds: [Pods]}, " + labelSteps)), args: ".", exit: 2, notes: []string{"r.yaml:4:", `did you mean "Pod"`}},
		"nothing there": {files: withRule("# no rule\n"), args: ".", exit: 2, notes: []string{"no rules"}},
	})
}
