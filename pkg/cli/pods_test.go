package cli

import (
	"strings"
	"testing"
)

const webText = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: app
          image: "nginx" # pinned
`

var (
	mirrorRule   = mutationText("match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: mirror/nginx}}]")
	mirroredText = strings.Replace(webText, "nginx", "mirror/nginx", 1)
	failsOnPods  = "match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: {$cel: self.workingDir}}}]"
)

func TestApplyWithPods(t *testing.T) {
	files := withRule(mirrorRule, "web.yaml", webText)
	const failure = `web.yaml:1: Pod of Deployment web: rule "mine" failed: spec.containers[name=app].image: `
	runInvocations(t, "apply --rules r.yaml", map[string]invocation{
		"without the flag": {files: files, stdin: webText, stdout: webText, notes: []string{"Deployment web: note: ", "--pods shows"}},
		"post-renderer":    {files: files, args: "--pods", stdin: webText, stdout: mirroredText},
		"check":            {files: files, args: "--pods --check", stdin: webText, exit: 1, notes: []string{"Deployment web would change"}},
		"check, clean":     {files: files, args: "--pods --check", stdin: mirroredText},
		"in place":         {files: files, args: "--pods -i -f web.yaml", notes: []string{"web changed"}, written: map[string]string{"web.yaml": mirroredText}},
		"explain": {files: files, args: "--pods --explain --old web.yaml", stdin: webText, stdout: mirroredText, notes: []string{
			"<stdin>:1: Deployment web (UPDATE)\n  mine: not matched: the kind is not in match.kinds\n" +
				"<stdin>:1: Pod of Deployment web (CREATE)\n  mine: matched\n    changed spec.containers[name=app].image\n",
		}},
		"an update in place": {files: files, args: "--pods -i -f web.yaml --old web.yaml", exit: 2, notes: []string{"leave one of the three out"}},
		"failure":            {files: withRule(mutationText(failsOnPods), "web.yaml", webText), args: "--pods -f web.yaml", exit: 2, notes: []string{failure}},
		"failure as a warning": {files: withRule(mutationText(failsOnPods)), args: "--pods --warn-on-failure", stdin: webText, stdout: webText,
			notes: []string{`Pod of Deployment web: warning: rule "mine" failed`}},
		"denial": {files: withRule(mutationText("onError: Deny, " + failsOnPods)), args: "--pods --warn-on-failure", stdin: webText, exit: 2,
			notes: []string{"Pod of Deployment web is denied"}},
		"audit": {files: withRule(strings.Replace(mirrorRule, "match:", "mode: Audit, match:", 1)), args: "--pods", stdin: webText, stdout: webText,
			notes: []string{`Pod of Deployment web: warning: rule "mine" (Audit) would change spec.containers[name=app].image`}},
	})
}

func TestKRMFunctionWithPods(t *testing.T) {
	indented := func(text string) string {
		return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	list := func(item string) string {
		return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n-" + indented(item)[1:] + "functionConfig:\n" + indented(mirrorRule)
	}
	invocation{args: "apply --pods", stdin: list(webText), stdout: list(mirroredText)}.check(t)
}

func TestTestWithPods(t *testing.T) {
	const passed = "ok   input.yaml\n1 passed, 0 failed\n"
	runInvocations(t, "test --pods", map[string]invocation{
		"edits": {files: map[string]string{"rule.yaml": mirrorRule, "input.yaml": webText, "expected.yaml": mirroredText}, stdout: passed},
		"a denial is listed under its workload": {stdout: passed, files: map[string]string{
			"rule.yaml": mutationText("onError: Deny, " + failsOnPods), "input.yaml": webText,
			"failures.yaml": "[{rule: mine, denied: true, object: Deployment web}]",
		}},
	})
}
