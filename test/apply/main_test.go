// Package apply_test runs kubegraft apply under the real helm and kustomize, and beside the webhook.
package apply_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// workspace is a copy of testdata, with kubegraft on PATH and a Helm home of its own.
type workspace struct {
	t   *testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	t.Parallel()
	dir, home := t.TempDir(), t.TempDir()
	testenv.Must(t, os.CopyFS(dir, os.DirFS("testdata")))
	testenv.Must(t, os.Symlink(testenv.Binary(t), filepath.Join(home, "kubegraft")))
	return workspace{t, dir, []string{"HOME=" + home, "PATH=" + home + string(os.PathListSeparator) + os.Getenv("PATH")}}
}

func (w workspace) write(name, text string) {
	w.t.Helper()
	testenv.WriteFile(w.t, filepath.Join(w.dir, name), text)
}

func (w workspace) try(tool string, args ...string) (stdout, stderr string, err error) {
	return w.execute(testenv.Tool(w.t, tool), args...)
}

func (w workspace) execute(program string, args ...string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.dir, w.env, &out, &notes
	err = cmd.Run()
	return out.String(), notes.String(), err
}

func (w workspace) run(tool string, args ...string) string {
	w.t.Helper()
	stdout, stderr, err := w.try(tool, args...)
	if err != nil {
		w.t.Fatalf("%s %v: %v\n%s", tool, args, err, stderr)
	}
	return stdout
}

// wantRuleApplied checks that output has the objects of testdata/base, as testdata/rule.yaml leaves them.
func wantRuleApplied(t *testing.T, output string) {
	t.Helper()
	want := map[string]*unstructured.Unstructured{}
	for _, name := range []string{"web", "settings"} {
		text, err := os.ReadFile("testdata/base/" + name + ".yaml")
		testenv.Must(t, err)
		want[name] = testenv.Object(t, string(text))
	}
	want["web"].SetAnnotations(nil)
	options := []any{map[string]any{"name": "single-request-reopen"}}
	testenv.Must(t, unstructured.SetNestedSlice(want["web"].Object, options, "spec", "template", "spec", "dnsConfig", "options"))
	got := map[string]*unstructured.Unstructured{}
	for text := range strings.SplitSeq(output, "---\n") {
		if strings.TrimSpace(text) != "" {
			object := testenv.Object(t, text)
			got[object.GetName()] = object
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\nin:\n%s", diff, output)
	}
}

func TestHelm4Plugin(t *testing.T) {
	w := newWorkspace(t)
	w.run("helm", "plugin", "install", testenv.Path("deploy/helm-plugin"))
	output := w.run("helm", "template", "chart", "--post-renderer", "kubegraft", "--post-renderer-args", "--rules=rule.yaml")
	wantRuleApplied(t, output)
	for _, kept := range []string{"# pinned on purpose", "# Source: shop/templates/web.yaml"} {
		if !strings.Contains(output, kept) {
			t.Errorf("the output lacks %q:\n%s", kept, output)
		}
	}
	if output, _, err := w.try("helm", "template", "chart", "--post-renderer", "kubegraft", "--post-renderer-args", "--rules=absent.yaml"); err == nil {
		t.Errorf("helm went on without its rules:\n%s", output)
	}
}

func TestHelm3PostRenderer(t *testing.T) {
	w := newWorkspace(t)
	wantRuleApplied(t, w.run("helm3", "template", "chart", "--post-renderer", "kubegraft",
		"--post-renderer-args", "apply", "--post-renderer-args", "--rules=rule.yaml"))
}

var kustomizeBuild = []string{"build", "--enable-alpha-plugins", "--enable-exec", "."}

func (w workspace) useFunction(config string) {
	w.write("kustomization.yaml", "resources: [base]\ntransformers: [function.yaml]\n")
	w.write("function.yaml", config)
}

// asFunction returns testdata/rule.yaml with the annotation that makes it a KRM function.
func asFunction(t *testing.T) string {
	t.Helper()
	rule, err := os.ReadFile("testdata/rule.yaml")
	testenv.Must(t, err)
	return strings.Replace(string(rule), "  name: tidy\n", `  name: tidy
  annotations:
    config.kubernetes.io/function: |
      exec: {path: kubegraft, args: [apply]}
`, 1)
}

func TestKustomizeRunsAMutationAsAFunction(t *testing.T) {
	w := newWorkspace(t)
	w.useFunction(asFunction(t))
	wantRuleApplied(t, w.run("kustomize", kustomizeBuild...))
}

func TestKustomizeShowsWhyARuleIsRefused(t *testing.T) {
	w := newWorkspace(t)
	w.useFunction(strings.Replace(asFunction(t), "dnsConfig", "dnsConfg", 1))
	stdout, stderr, err := w.try("kustomize", kustomizeBuild...)
	if err == nil || stdout != "" || !strings.Contains(stderr, "dnsConfig") {
		t.Errorf("got %v, want a failure that suggests dnsConfig\n%s%s", err, stdout, stderr)
	}
}
