package cli

import "testing"

func TestTheFilesOfObjectsAndImagesAreNeitherCasesNorRules(t *testing.T) {
	const images = "- {image: nginx, labels: {team: shop}}\n"
	oneCase := map[string]string{"a.input.yaml": plainMap, "a.expected.yaml": plainMap + teamLabel}
	const passed = "ok   a.input.yaml\n1 passed, 0 failed\n"
	runInvocations(t, "test", map[string]invocation{
		"beside a case, and beside none": {
			files:  overlay(oneCase, map[string]string{"rule.yaml": labelRule, "a.objects.yaml": secretText, "a.images.yaml": images, "objects.yaml": secretText}),
			stdout: passed,
		},
		"a bad one is named": {
			files: overlay(oneCase, map[string]string{"rule.yaml": labelRule, "a.images.yaml": secretText}),
			exit:  2, notes: []string{"a.images.yaml:1: want a list of images"},
		},
		"a rule may have such a name": {
			files: overlay(oneCase, map[string]string{"a.images.yaml": labelRule}),
			args:  "--rules a.images.yaml", stdout: passed,
		},
		"not from standard input": {args: "--objects -", exit: 2, notes: []string{"does not read standard input"}},
	})
	runInvocations(t, "lint", map[string]invocation{
		"a rule in images.yaml": {files: map[string]string{"images.yaml": labelRule}, args: ".", notes: []string{"1 rule checked"}},
		"among rules, they are refused like an input": {
			files: withRule(labelRule, "objects.yaml", secretText, "images.yaml", images),
			args:  ".", exit: 2, notes: []string{"objects.yaml:1", "images.yaml:1", "not a rule"},
		},
	})
	runInvocations(t, "apply", map[string]invocation{
		"standard input twice": {args: "--rules r.yaml --objects -", exit: 2, notes: []string{"only once"}},
	})
}
