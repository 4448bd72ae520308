package livecommands

import (
	"net/http"
	"strings"
	"testing"
)

// No version that the tests run on has image volumes by default: 1.30 lacks the field, and 1.34 has its gate off.
func TestAFieldThatTheClusterLacks(t *testing.T) {
	const lacks = `this cluster lacks the field "image"`
	s := newSpace(t, nil)
	s.create(deployment)
	rules := ruleFile(t, mutation("data", `{match: {kinds: [Deployment]},
  steps: [{target: Pod, default: {spec: {volumes: [{name: data, image: {reference: data}}]}}}]}`))

	t.Run("audit leaves the rule out, and runs the others", func(t *testing.T) {
		report := s.run("audit", "--rules", rules, dnsPreset, "-o", "json").expect(t, 1, lacks, "does not run on Deployment")
		if strings.Contains(report.out, "volumes") || !strings.Contains(report.out, "dnsConfig") {
			t.Errorf("the report should have the preset's change alone:\n%s", report.out)
		}
	})

	t.Run("patch refuses it", func(t *testing.T) {
		s.run("patch", "deployment/web", "--rules", rules).expect(t, 2, lacks)
		outcome := s.run("patch", "deployment/web", "--set", "spec.template.spec.volumes[name=data].image.reference=data")
		outcome.expect(t, 2, lacks)
	})

	t.Run("without the OpenAPI, the built-in schema is used", func(t *testing.T) {
		blind := s.watched(func(w http.ResponseWriter, r *http.Request) bool {
			refused := strings.HasPrefix(r.URL.Path, "/openapi")
			if refused {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return refused
		})
		report := blind.run("audit", "--rules", rules, "-o", "json").expect(t, 1, "read the cluster's OpenAPI")
		if !strings.Contains(report.out, "volumes") {
			t.Errorf("the report lacks the rule's change:\n%s", report.out)
		}
	})
}
