package livecommands

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAuditReadsEachObjectThatItLooksUpOnce(t *testing.T) {
	s := newSpace(t, nil)
	s.create(configMap("settings", "owner: ann"))
	s.create(serviceNaming("one", "settings"))
	s.create(serviceNaming("two", "settings"))
	var reads atomic.Int64
	s = s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/configmaps/settings") {
			reads.Add(1)
		}
		return false
	})
	o := s.run("audit", "--rules", copiesOwner(t, "ConfigMap")).expect(t, 1)
	if !strings.Contains(o.notes, "2 checked, 2 stale\n") || reads.Load() != 1 {
		t.Errorf("after %d reads:\n%s%s", reads.Load(), o.out, o.notes)
	}
}
