package cli

import (
	"strings"
	"testing"
)

// withBrokenRule returns labelRule and a second rule, which fails on a ConfigMap that has no data.
func withBrokenRule(fields string) string {
	broken := mutationText(fields + `match: {kinds: [ConfigMap], when: "object.data.absent == ''"}, steps: [{set: {data: {k: v}}}]`)
	return labelRule + "---\n" + strings.Replace(broken, "mine", "broken", 1)
}

const brokenReason = "rule \"broken\" failed: no such key: data, in `object.data.absent == ''`; test for it with has(), or read it with .?\n"

func TestApplyFailsWhenARuleFails(t *testing.T) {
	failing := withRule(withBrokenRule(""), "a.yaml", plainMap, "b.yaml", plainMap)
	denying := withRule(withBrokenRule("onError: Deny, "), "a.yaml", plainMap)
	failure := []string{"a.yaml:1: ConfigMap a: " + brokenReason, "--warn-on-failure"}
	warning := []string{"a.yaml:1: ConfigMap a: warning: " + brokenReason}
	denial := []string{"a.yaml:1: ConfigMap a is denied: " + brokenReason}
	runInvocations(t, "apply --rules r.yaml -f a.yaml", map[string]invocation{
		"printing":      {files: failing, exit: 2, notes: failure},
		"check":         {files: failing, args: "--check", exit: 2, notes: failure},
		"in place":      {files: failing, args: "-i", exit: 2, notes: failure},
		"every failure": {files: failing, args: "-f b.yaml", exit: 2, notes: []string{"a.yaml:1: ", "b.yaml:1: "}},
		"in Audit mode": {files: withRule(withBrokenRule("mode: Audit, "), "a.yaml", plainMap), exit: 2, notes: failure},
		"denial":        {files: denying, exit: 2, notes: denial},

		"warning":           {files: failing, args: "--warn-on-failure", stdout: plainMap + teamLabel, notes: warning},
		"warning, check":    {files: failing, args: "--warn-on-failure --check", exit: 1, notes: warning},
		"warning, in place": {files: failing, args: "--warn-on-failure -i", notes: warning, written: map[string]string{"a.yaml": plainMap + teamLabel}},
		"warning, denial":   {files: denying, args: "--warn-on-failure", exit: 2, notes: denial},
	})
}

func TestTestFailsWhenARuleFailsUnexpectedly(t *testing.T) {
	suite := func(fields string, namesAndTexts ...string) map[string]string {
		return overlay(map[string]string{"rule.yaml": withBrokenRule(fields), "input.yaml": plainMap}, withRule("", namesAndTexts...))
	}
	expecting := func(failures string) map[string]string {
		return suite("", "expected.yaml", plainMap+teamLabel, "failures.yaml", failures)
	}
	const (
		deny     = "onError: Deny, "
		passed   = "ok   input.yaml\n1 passed, 0 failed\n"
		mismatch = "FAIL input.yaml: the failures of rules are not as expected\n"
		failure  = mismatch + "  input.yaml:1: ConfigMap a: " + brokenReason
		denial   = mismatch + "  input.yaml:1: ConfigMap a is denied: " + brokenReason
		failed   = "0 passed, 1 failed\n"
	)
	absent := func(what string) string { return "  failures.yaml:1: expected rule " + what + ", but it did not\n" }
	runInvocations(t, "test", map[string]invocation{
		"unexpected":           {files: suite("", "expected.yaml", plainMap+teamLabel), exit: 1, stdout: failure + failed},
		"unexpected denial":    {files: suite(deny), args: "--warn-on-failure", exit: 1, stdout: denial + failed},
		"update writes none":   {files: suite(""), args: "--update", exit: 1, stdout: failure + "0 passed, 1 failed, 0 updated\n"},
		"update corrects none": {files: suite("", "expected.yaml", plainMap), args: "--update", exit: 1, stdout: failure + "0 passed, 1 failed, 0 updated\n"},
		"warning":              {files: suite("", "expected.yaml", plainMap+teamLabel), args: "--warn-on-failure", stdout: passed, notes: []string{"warning: " + brokenReason}},

		"expected":        {files: expecting("[{rule: broken, object: ConfigMap a, message: no such key}]"), stdout: passed},
		"expected denial": {files: suite(deny, "failures.yaml", "[{rule: broken, denied: true}]"), stdout: passed},
		"the other rules' edits are compared": {files: suite("", "failures.yaml", "[{rule: broken}]"), args: "--update",
			stdout: "wrote expected.yaml\n0 passed, 0 failed, 1 updated\n", written: map[string]string{"expected.yaml": plainMap + teamLabel}},

		"no denial": {files: expecting("[{rule: broken, denied: true}]"), exit: 1,
			stdout: failure + absent(`"broken" to fail and deny the object`) + failed},
	})
}
