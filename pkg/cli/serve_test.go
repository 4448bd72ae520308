//go:build !unit

package cli_test

import (
	"encoding/json"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestServeRunsTheDefaultPresetOnlyWhenGivenNothingElse(t *testing.T) {
	t.Setenv("KUBECONFIG", testenv.WriteFile(t, filepath.Join(t.TempDir(), "kubeconfig"), "never: [read"))
	for args, want := range map[string]string{
		"":                         `"rules":["dns-single-request-reopen"]`,
		"--preset run-as-non-root": `"rules":["run-as-non-root"]`,
		"--preset none":            `"count":0`,
	} {
		log := testenv.Serve(t, strings.Fields(args)...).Log(t)
		if !strings.Contains(log, want) {
			t.Errorf("serve %s: the log lacks %s:\n%s", args, want, log)
		}
		for line := range strings.Lines(log) {
			if !json.Valid([]byte(line)) {
				t.Errorf("serve %s: this is not JSON: %s", args, line)
			}
		}
	}
}

func TestServeRefusesToStart(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("KUBECONFIG", filepath.Join(dir, "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	rule := func(file, match string) string {
		return testenv.WriteFile(t, filepath.Join(dir, file), "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: a}\n"+
			"spec: {match: "+match+", steps: [{remove: [spec.hostname]}]}")
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer taken.Close()

	for args, want := range map[string]string{
		"--rules " + rule("misspelt.yaml", "{kinds: [Pdo]}"):                                         "misspelt.yaml:4",
		"--rules " + rule("labels.yaml", "{kinds: [Pod], namespaceSelector: {matchLabels: {a: b}}}"): "needs --cluster",
		"--listen 9443":                                        "must be HOST:PORT",
		"--listen 127.0.0.1:0":                                 "must be HOST:PORT",
		"--listen " + taken.Addr().String():                    "--listen",
		"--metrics-bind-address " + taken.Addr().String():      "--metrics-bind-address",
		"--health-probe-bind-address " + taken.Addr().String(): taken.Addr().String(),
		"--cert-dir " + dir:                                    "tls.crt",
		"--client-ca " + dir + "/absent":                       "--client-ca",
		"--log-level loud":                                     "debug, info or error",
		"--namespace a":                                        "needs --cluster",
		"--metrics-bind-address=":                              "must be HOST:PORT, or 0",
		"--health-probe-bind-address 8081":                     "--health-probe-bind-address is",
		"--shutdown-delay -1s":                                 "negative",
		"--opt-out-label a=true":                               "must be the key of a label",
		"--name A":                                             "--name is",
		"--cluster --name=":                                    "--name is",
		"--cluster --namespace A":                              "--namespace is",
		"--lookup-kind ConfigMap":                              "--lookup-kind needs --cluster",
		"--cluster --lookup-kind Configmap":                    `did you mean "ConfigMap"?`,
		"--cluster --lookup-kind Workloads":                    "--lookup-kind: a lookup needs one kind",
		"--cluster --lookup-kind apps/*":                       "--lookup-kind: a lookup needs one kind",
		"--cluster":                                            "found no cluster",
	} {
		cmd := exec.CommandContext(t.Context(), testenv.Binary(t), strings.Fields(
			"serve --metrics-bind-address 0 --health-probe-bind-address 0 --listen "+testenv.FreeAddress(t)+" "+args)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("serve %s: want status 2 and %q, got %v:\n%s", args, want, cmd.ProcessState, out)
		}
	}
}
