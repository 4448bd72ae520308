package rulestore

import (
	"strings"
	"testing"

	"github.com/go-logr/logr"
)

func TestAServerWithoutAClusterRefusesALookup(t *testing.T) {
	const spec = `{match: {kinds: [Pod]}, variables: [{name: v, lookup: {kind: ConfigMap, name: a}}],
  steps: [{set: {metadata: {labels: {a: {$cel: variables.v.data.a}}}}}]}`
	_, err := newStandalone(t, ruleText("reads", spec)).Load(logr.Discard())
	if want := "spec.variables[0].lookup: a lookup needs --cluster"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
	set := reload(t, newStandalone(t, ruleText("reads", spec)+ruleText("other", labelling("Pod"))))
	wantRules(t, set, "other on Pod")
	if !set.IsBroken("reads") {
		t.Error("the refused rule counts as deleted")
	}
}
