package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

// printed returns the standard output of a command that must succeed.
func printed(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if err := Run(t.Context(), args, Streams{In: strings.NewReader(""), Out: &stdout, Err: &stderr}); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return stdout.String()
}

func TestEveryHelpHasExamples(t *testing.T) {
	for _, cmd := range newRootCommand(Streams{}).Commands() {
		_, examples, _ := strings.Cut(printed(t, cmd.Name(), "--help"), "\nExamples:\n")
		if !cmd.Hidden && !strings.Contains(examples, "kubegraft "+cmd.Name()) {
			t.Errorf("%s --help has no example", cmd.Name())
		}
	}
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if script := printed(t, "completion", shell); !strings.Contains(script, "__complete") {
			t.Errorf("%s: got %q, want a script", shell, script)
		}
	}
	t.Run("unknown shell", invocation{args: "completion bsh", exit: 2, notes: []string{"name a shell"}}.check)
	for typed, want := range map[string]string{
		"app": "apply", "apply -o ": "diff", "apply --preset ": "dns-single-request-reopen", "presets dns": "dns-single-request-reopen", "test --up": "--update",
		"patch --dry-run=": "server", "audit -o ": "table",
	} {
		if got := printed(t, strings.Split("__complete "+typed, " ")...); !strings.Contains(got, want) {
			t.Errorf("%q completes to %q, want %s", typed, got, want)
		}
	}
}

func TestPresetsAreListedAndCanBeCopied(t *testing.T) {
	rows := strings.Split(printed(t, "presets"), "\n")[1:]
	for i, name := range load.PresetNames() {
		if words := strings.Fields(rows[i]); len(words) < 3 || words[0] != name {
			t.Errorf("got the row %q, want %s and a description", rows[i], name)
		}
		t.Run(name, invocation{files: withRule(printed(t, "presets", name)), args: "apply --rules r.yaml", stdin: secretText, stdout: secretText}.check)
	}
	t.Run("unknown", invocation{args: "presets dns-single-request", exit: 2, notes: []string{"dns-single-request-reopen"}}.check)
}

func TestVersionFromTheLinker(t *testing.T) {
	t.Cleanup(func() { version = "" })
	version = "v1.2.3"
	if got := printed(t, "version"); !strings.HasPrefix(got, "kubegraft v1.2.3 (go") {
		t.Errorf("got %q", got)
	}
}
