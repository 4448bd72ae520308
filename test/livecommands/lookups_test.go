package livecommands

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// copiesOwner labels a Service from the object that its annotation "from" names.
func copiesOwner(t *testing.T, kind string) string {
	return ruleFile(t, mutation("owner", `{match: {kinds: [Service]},
  variables: [{name: found, lookup: {kind: `+kind+`, name: {$cel: object.metadata.annotations.from}}}],
  steps: [{set: {metadata: {labels: {owner: {$cel: variables.found.metadata.labels.owner}}}}}]}`))
}

func serviceNaming(name, object string) string {
	return "{apiVersion: v1, kind: Service, metadata: {name: " + name + ", annotations: {from: " + object + "}}, spec: {clusterIP: None}}"
}

func TestPatchLooksUpObjects(t *testing.T) {
	s := newSpace(t, nil)
	s.create("{apiVersion: v1, kind: Secret, metadata: {name: settings, labels: {owner: ann}}}")
	found, lost := s.create(serviceNaming("found", "settings")), s.create(serviceNaming("lost", "absent"))
	var reads atomic.Int64
	s = s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/secrets/settings") {
			reads.Add(1)
			if accept := r.Header.Get("Accept"); !strings.Contains(accept, "as=PartialObjectMetadata;") {
				t.Errorf("a Secret is read as %s", accept)
			}
		}
		return false
	})
	rules := copiesOwner(t, "Secret")

	s.run("patch", "service/found", "--rules", rules).expect(t, 0)
	if got := s.reread(found).GetLabels()["owner"]; got != "ann" || reads.Load() != 1 {
		t.Errorf("after %d reads the owner is %q", reads.Load(), got)
	}
	s.run("patch", "service/lost", "--rules", rules).expect(t, 2, "there is no Secret of that name")
	if s.reread(lost).GetResourceVersion() != lost.GetResourceVersion() {
		t.Error("an object was written although its rule failed")
	}
}

func TestPatchLooksUpWithTheUsersOwnRights(t *testing.T) {
	s := newSpace(t, nil)
	s.create(configMap("hunter2", "owner: ann"))
	s.create(serviceNaming("web", "hunter2"))
	for _, command := range []string{
		"create role services --verb get,patch,update --resource services", "create rolebinding services --role services --user reader",
	} {
		_, err := s.kubectl(strings.Fields(command)...)
		testenv.Must(t, err)
	}
	testenv.Eventually(t, func() error {
		_, err := s.kubectl("get", "service", "web", "--as", "reader")
		return err
	})
	s = s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Set("Impersonate-User", "reader")
		return false
	})
	o := s.run("patch", "service/web", "--rules", copiesOwner(t, "ConfigMap")).expect(t, 2, "you have no permission to get configmaps")
	if strings.Contains(o.out+o.notes, "hunter2") {
		t.Errorf("the name is quoted: %s%s", o.out, o.notes)
	}
}
