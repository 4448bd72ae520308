package livecommands

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestAuditAndPatchAskListedRegistries(t *testing.T) {
	registry := testregistry.Start(t, testregistry.Options{Username: "user", Password: "secret", Tokens: true})
	image := registry.Host + "/web:1"
	pinned := image + "@" + registry.Push("web:1", testregistry.Image{})
	pin := ruleFile(t, mutation("pin", `{match: {kinds: [Deployment]}, steps: [{target: Containers, set: {image: {$cel: images.resolve(self.image)}}}]}`))
	s := newSpace(t, nil)
	s.create(strings.Replace(deployment, "image: web", "image: '"+image+"'", 1))
	listed := func(args ...string) outcome { return s.run(append(args, registry.Flags(t)...)...) }

	s.run("patch", "deploy/web", "--rules", pin).expect(t, 2, "--registry")
	if requests := registry.Requests(); len(requests) > 0 {
		t.Errorf("a host that is not listed was sent %v", requests)
	}

	listed("audit", "--rules", pin).expect(t, 1, "1 stale")
	if patched := listed("patch", "deploy/web", "--rules", pin).expect(t, 0); !strings.Contains(patched.out, pinned) {
		t.Errorf("the patch lacks %s:\n%s", pinned, patched.out)
	}
	listed("audit", "--rules", pin).expect(t, 0, "1 checked, 0 stale")
}
