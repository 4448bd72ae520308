package cli

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestImagesComeFromFilesAndThenFromListedRegistries(t *testing.T) {
	registry := testregistry.Start(t, testregistry.Options{Username: "user", Password: "secret", Tokens: true})
	other := testregistry.Start(t, testregistry.Options{})
	flags := strings.Join(registry.Flags(t), " ")
	image := registry.Host + "/web:1"
	pushed, written := registry.Push("web:1", testregistry.Image{}), "sha256:"+strings.Repeat("a", 64)

	pin := mutationText("match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: {$cel: images.resolve(self.image)}}}]")
	pod := func(image string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n    - name: c\n      image: \"" + image + "\"\n"
	}
	files := withRule(pin, "images.yaml", "- {image: '"+image+"', digest: '"+written+"'}")
	runInvocations(t, "apply --rules r.yaml", map[string]invocation{
		"a registry":      {files: files, args: flags, stdin: pod(image), stdout: pod(image + "@" + pushed)},
		"a file wins":     {files: files, args: flags + " --images images.yaml", stdin: pod(image), stdout: pod(image + "@" + written)},
		"neither":         {files: files, stdin: pod(other.Host + "/web"), exit: 2, notes: []string{"--images", "--registry"}},
		"another host":    {files: files, args: flags, stdin: pod(other.Host + "/web"), exit: 2, notes: []string{other.Host + " is not listed"}},
		"a URL":           {files: files, args: "--registry " + other.URL, exit: 2, notes: []string{"must be HOST or HOST:PORT"}},
		"a CA but no use": {files: files, args: "--registry-ca r.yaml", exit: 2, notes: []string{"need --registry"}},
	})
	oneCase := func(digest string) map[string]string {
		return map[string]string{"rule.yaml": pin, "input.yaml": pod(image), "expected.yaml": pod(image + "@" + digest)}
	}
	const passed = "ok   input.yaml\n1 passed, 0 failed\n"
	runInvocations(t, "test", map[string]invocation{
		"test with a registry": {files: oneCase(pushed), args: flags, stdout: passed},
		"test with its file":   {files: overlay(oneCase(written), files), stdout: passed},
	})
	if requests := other.Requests(); len(requests) > 0 {
		t.Errorf("a host that is not listed was sent %v", requests)
	}
}
