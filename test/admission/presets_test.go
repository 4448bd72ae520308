package admission_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestPresets(t *testing.T) {
	// A change is a manifest, and the same with the preset's work written in.
	type change struct{ sent, mutated string }
	inEveryWorkload := func(podFields string) (changes []change) {
		for _, w := range workloads {
			changes = append(changes, change{w.text(oneContainer), w.text(podFields)})
		}
		return changes
	}
	presets := map[string][]change{
		"dns-single-request-reopen": inEveryWorkload(oneContainer + ", dnsConfig: " + reopen),
		"run-as-non-root":           inEveryWorkload(oneContainer + ", securityContext: {runAsNonRoot: true}"),
		"resolv-conf-poststart": inEveryWorkload(`containers: [{name: app, image: nginx, lifecycle: {postStart: {exec: {
			command: [/bin/sh, -c, "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf || true"]}}}}]`),
		"nfs-path-pattern": {{nfsClass, strings.Replace(nfsClass, "provisioner:",
			"parameters: {pathPattern: '${.PVC.namespace}/${.PVC.name}'}, provisioner:", 1)}},
		"knative-autoscaling": {{knativeService, strings.Replace(knativeService, "template: {",
			"template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: '1', autoscaling.knative.dev/max-scale: '10'}}, ", 1)}},
	}

	files, err := filepath.Glob(testenv.Path("config/presets/*.yaml"))
	testenv.Must(t, err)
	if len(files) != len(presets) {
		t.Errorf("%d presets are tested, but there are %q", len(presets), files)
	}
	for name, changes := range presets {
		for _, c := range changes {
			sent := testenv.Object(t, c.sent)
			t.Run(name+"/"+sent.GetKind(), func(t *testing.T) {
				testCreate(t, cluster.Client, testenv.Path("config/presets/"+name+".yaml"),
					testenv.Case{Input: sent, Expected: testenv.Object(t, c.mutated)})
			})
		}
	}
}
