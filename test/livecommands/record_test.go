package livecommands

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const mirrorTo = `{match: {kinds: [Deployment]}, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'HOST')"}}}]}`

func mirrorFile(t *testing.T, host string) string {
	return ruleFile(t, mutation("mirror", strings.Replace(mirrorTo, "HOST", host, 1)))
}

// serve has the writes of the space go through kubegraft until stop is called.
func (s space) serve(args ...string) (stop func()) {
	return cluster.Register(s.t, testenv.Serve(s.t, args...).Endpoint, testenv.InNamespace(s.namespace))
}

func TestAuditListsTheEditsOfADeletedRuleUntilARestart(t *testing.T) {
	s := newSpace(t, nil)
	mirror := mirrorFile(t, "m1.example")
	stop := s.serve("--rules", mirror)
	s.create(deployment)
	s.run("audit", "--rules", mirror).expect(t, 0, "1 checked, 0 stale")
	stop()

	s.serve("--preset", "none")
	listed := s.run("audit").expect(t, 1, "1 stale")
	if want := "rollout   mirror(withdrawn)"; !strings.Contains(listed.out, want) {
		t.Errorf("the table lacks %q:\n%s", want, listed.out)
	}
	// Given only some rules, audit cannot tell that this one is gone.
	other := ruleFile(t, mutation("other", `{match: {kinds: [Deployment], names: [other]}, steps: [{set: {spec: {paused: true}}}]}`))
	s.run("audit", "--rules", other).expect(t, 0, "rule mirror was not given, and has edited 1 of the objects")

	_, err := s.kubectl("rollout", "restart", "deployment/web")
	testenv.Must(t, err)
	s.run("audit", "--mutations", "--rules", other).expect(t, 0, "0 stale")
}

func TestPatchRenewsItsOwnRulesEditsAndLeavesTheOthers(t *testing.T) {
	s := newSpace(t, nil)
	stop := s.serve("--rules", mirrorFile(t, "m1.example"), dnsPreset)
	s.create(deployment)
	stop()

	today := mirrorFile(t, "m2.example")
	s.serve("--rules", today, dnsPreset)
	s.run("patch", "deployment/web", "--rules", today).expect(t, 0, "patched", "rollout")
	got, err := s.kubectl("get", "deployment/web", "-o", "jsonpath={.spec.template.spec['containers','dnsConfig']}")
	testenv.Must(t, err)
	if !strings.Contains(got, `"m2.example/docker.io/library/web"`) || !strings.Contains(got, "single-request-reopen") {
		t.Errorf("the template has %s", got)
	}
}
