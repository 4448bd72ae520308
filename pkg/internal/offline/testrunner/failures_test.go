package testrunner

import "testing"

// expecting returns a case whose rule "broken" fails, with the given failures.yaml.
func expecting(failures string) files {
	broken := mutation("broken", `match: {kinds: [ConfigMap], when: "object.data.absent == ''"}, steps: [{set: {data: {k: v}}}]`)
	return files{"rule.yaml": labelRule + broken, "input.yaml": configMap, "expected.yaml": labelled, "failures.yaml": failures}
}

func TestAFailureMustMatchEveryFieldOfItsEntry(t *testing.T) {
	const (
		differ  = "input.yaml: failures differ"
		failure = "input.yaml:1: ConfigMap a: rule \"broken\" failed: no such key: data, in `object.data.absent == ''`; test for it with has(), or read it with .?"
	)
	absent := func(what string) string { return "failures.yaml:1: expected rule " + what + ", but it did not" }
	checkSuites(t, map[string]suite{
		"another object": {
			files:    expecting("[{rule: broken, object: ConfigMap b}]"),
			verdicts: []string{differ, failure, absent(`"broken" to fail on ConfigMap b without denying the object`)},
		},
		"another message": {
			files:    expecting("[{rule: broken, message: overflow}]"),
			verdicts: []string{differ, failure, absent(`"broken" to fail with "overflow" without denying the object`)},
		},
		"another rule": {
			files:    expecting("[{rule: broken}, {rule: mine}]"),
			verdicts: []string{differ, absent(`"mine" to fail without denying the object`)},
		},
	})
}

func TestABadFileOfFailuresIsAnError(t *testing.T) {
	checkSuites(t, map[string]suite{
		"not a list":     {files: expecting("rule: broken"), err: "failures.yaml:1: want a list"},
		"not a map":      {files: expecting("- broken"), err: "failures.yaml:1: want a map"},
		"misspelt field": {files: expecting("- rule: broken\n- {rule: broken, deny: true}"), err: `failures.yaml:2: cannot read "deny"`},
		"no rule":        {files: expecting("- denied: true"), err: "failures.yaml:1: rule is missing"},
	})
}
