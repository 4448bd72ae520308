package apply_test

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A pipeline runs testdata's objects through kubegraft apply with the given flags.
type pipeline func(w workspace, flags ...string) (stdout, stderr string, err error)

var pipelines = map[string]pipeline{"Helm 3": throughHelm3, "Helm 4": throughHelm4, "kustomize": throughKustomize}

func postRendering(args ...string) []string {
	helmArgs := []string{"template", "chart", "--post-renderer", "kubegraft"}
	for _, arg := range args {
		helmArgs = append(helmArgs, "--post-renderer-args", arg)
	}
	return helmArgs
}

func throughHelm3(w workspace, flags ...string) (stdout, stderr string, err error) {
	return w.try("helm3", postRendering(append([]string{"apply"}, flags...)...)...)
}

func throughHelm4(w workspace, flags ...string) (stdout, stderr string, err error) {
	w.run("helm", "plugin", "install", testenv.Path("deploy/helm-plugin"))
	return w.try("helm", postRendering(flags...)...)
}

func throughKustomize(w workspace, flags ...string) (stdout, stderr string, err error) {
	w.useFunction(`apiVersion: v1
kind: ConfigMap
metadata:
  name: kubegraft
  annotations:
    config.kubernetes.io/function: |
      exec: {path: kubegraft, args: [apply, ` + strings.Join(flags, ", ") + "]}\n")
	return w.try("kustomize", kustomizeBuild...)
}

const brokenRule = `apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: broken}
spec:
  match: {kinds: [ConfigMap]}
  steps: [{set: {data: {copy: {$cel: object.data.absent}}}}]
`

func TestAPipelineFailsWhenARuleFails(t *testing.T) {
	for name, through := range pipelines {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("broken.yaml", brokenRule)
			stdout, stderr, err := through(w, "--rules=rule.yaml", "--rules=broken.yaml")
			if err == nil || stdout != "" || !strings.Contains(stderr, `rule "broken" failed`) || !strings.Contains(stderr, "no such key") {
				t.Errorf("got %v, want a failure with its cause and no objects\n%s%s", err, stdout, stderr)
			}
		})
	}
}

func TestAPipelineCanWarnAndGoOn(t *testing.T) {
	for name, through := range pipelines {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("broken.yaml", brokenRule)
			stdout, stderr, err := through(w, "--rules=rule.yaml", "--rules=broken.yaml", "--warn-on-failure")
			if err != nil {
				t.Fatalf("%v\n%s", err, stderr)
			}
			wantRuleApplied(t, stdout)
			// Helm 3 shows a post-renderer's standard error only if it fails.
			if name != "Helm 3" && !strings.Contains(stderr, `warning: rule "broken" failed`) {
				t.Errorf("the warning is not shown:\n%s", stderr)
			}
		})
	}
}

func TestHelm4LeavesTheCauseInALogFile(t *testing.T) {
	w := newWorkspace(t)
	w.write("broken.yaml", brokenRule)
	w.run("helm", "plugin", "install", testenv.Path("deploy/helm-plugin"))
	args := append([]string{"-c", `"$0" "$@" 2>log || cat log`, testenv.Tool(t, "helm")}, postRendering("--rules=broken.yaml")...)
	log, _, err := w.execute("sh", args...)
	testenv.Must(t, err)
	for _, want := range []string{"Error: error while running post render", "\nkubegraft: <stdin>:", `rule "broken" failed`} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
}
