package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var auditedRule = mutationText("mode: Audit, match: {kinds: [ConfigMap]}, " + labelSteps)

func TestExportPrintsNothingOnError(t *testing.T) {
	runInvocations(t, "export", map[string]invocation{
		"no rules":      {exit: 2, notes: []string{"--rules or --preset"}},
		"preset none":   {args: "--preset none", exit: 2, notes: []string{"no rules"}},
		"wrong version": {args: "--rules r.yaml --api-version v1alpha1", exit: 2, notes: []string{`"v1alpha1"`, "v1 or v1beta1"}},
		"no release":    {args: "--rules r.yaml --kubernetes-version latest", exit: 2, notes: []string{`"latest"`, "such as 1.35"}},
		"old release":   {args: "--rules r.yaml --kubernetes-version 1.33", exit: 2, notes: []string{"1.34 or later"}},
		"refused": {
			files: withRule(auditedRule), args: "--rules r.yaml --preset nfs-path-pattern", exit: 2,
			notes: []string{`r.yaml:4: rule "mine": spec.mode: `, "--skip-unsupported"},
		},
		"nothing is left": {files: withRule(auditedRule), args: "--rules r.yaml --skip-unsupported", notes: []string{"stays with the webhook"}},
	})
}

func TestExportSkipsUnsupported(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.WriteFile(t, "r.yaml", auditedRule)
	var stdout, stderr bytes.Buffer
	if err := Run(t.Context(), strings.Fields("export --preset nfs-path-pattern --rules r.yaml --skip-unsupported"), Streams{Out: &stdout, Err: &stderr}); err != nil {
		t.Fatal(err)
	}
	if want := printed(t, "export", "--preset", "nfs-path-pattern"); stdout.String() != want {
		t.Errorf("got:\n%s\nwant the preset's policy alone", &stdout)
	}
	if want := `stays with the webhook: r.yaml:4: rule "mine": spec.mode: `; !strings.HasPrefix(stderr.String(), want) {
		t.Errorf("got %q, want %q", &stderr, want)
	}
}

func TestExportFlags(t *testing.T) {
	for flags, want := range map[string]struct{ has, lacks string }{
		"":                                   {"apiVersion: admissionregistration.k8s.io/v1\n", "v1beta1"},
		"--api-version v1beta1":              {"apiVersion: admissionregistration.k8s.io/v1beta1\n", "k8s.io/v1\n"},
		"--kubernetes-version v1.35.2-eks-1": {"k8s.io/v1beta1\n", "k8s.io/v1\n"},
		"--kubernetes-version 1.37":          {"k8s.io/v1\n", "v1beta1"},
		"--name blue":                        {"kubegraft.io/export: blue name: blue-storageclass", "kubegraft-"},
		"--exclude-namespace z,a,z":          {"values: - a - kube-system - z - key", "- z - z"},
		"--opt-out-label example/out":        {"key: example/out", "kubegraft.io/ignore"},
		"--opt-out-label=":                   {"objectSelector: {}", "kubegraft.io/ignore"},
	} {
		got := printed(t, strings.Fields("export --preset nfs-path-pattern "+flags)...)
		if got += strings.Join(strings.Fields(got), " "); !strings.Contains(got, want.has) || strings.Contains(got, want.lacks) {
			t.Errorf("with %q, want %q and no %q in:\n%.1500s", flags, want.has, want.lacks, got)
		}
	}
}
