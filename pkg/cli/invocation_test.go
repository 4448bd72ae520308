package cli

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// invocation is one run of the command line in a scratch directory, and what it must do.
type invocation struct {
	files       map[string]string
	args, stdin string
	exit        int
	stdout      string
	// notes must each be in standard error. With none, that must be empty.
	notes []string
	// written are the files that differ afterwards.
	written map[string]string
}

func (s invocation) check(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range s.files {
		testenv.WriteFile(t, name, text)
	}
	var stdout, stderr bytes.Buffer
	err := Run(t.Context(), strings.Fields(s.args), Streams{In: strings.NewReader(s.stdin), Out: &stdout, Err: &stderr})
	if ExitCode(err) != s.exit {
		t.Errorf("got exit status %d, want %d\n%s", ExitCode(err), s.exit, &stderr)
	}
	if diff := cmp.Diff(s.stdout, stdout.String()); diff != "" {
		t.Errorf("standard output: %s", diff)
	}
	for _, note := range s.notes {
		if !strings.Contains(stderr.String(), note) {
			t.Errorf("standard error lacks %q:\n%s", note, &stderr)
		}
	}
	if len(s.notes) == 0 && stderr.Len() > 0 {
		t.Errorf("unexpected standard error:\n%s", &stderr)
	}
	if diff := cmp.Diff(overlay(s.files, s.written), filesBelow(t, ".")); diff != "" {
		t.Errorf("files: %s", diff)
	}
}

func filesBelow(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func mutationText(spec string) string {
	return "apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: mine}\nspec: {" + spec + "}\n"
}

const (
	labelSteps = "steps: [{default: {metadata: {labels: {team: shop}}}}]"
	plainMap   = "apiVersion: v1\nkind: ConfigMap # c\nmetadata:\n  name: a\n"
	teamLabel  = "  labels:\n    team: shop\n"
	secretText = "apiVersion: v1\nkind:    Secret\nmetadata: { name: b }\n"
	plainJSON  = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}`
	teamPatch  = `[{"op":"add","path":"/metadata/labels","value":{"team":"shop"}}]` + "\n"
)

var labelRule = mutationText("match: {kinds: [ConfigMap]}, " + labelSteps)

// withRule returns the files r.yaml, and then each name with its text.
func withRule(rule string, namesAndTexts ...string) map[string]string {
	files := map[string]string{"r.yaml": rule}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = namesAndTexts[i+1]
	}
	return files
}

func runInvocations(t *testing.T, command string, invocations map[string]invocation) {
	for name, s := range invocations {
		if s.args = command + " " + s.args; s.files == nil {
			s.files = withRule(labelRule)
		}
		t.Run(name, s.check)
	}
}

// overlay returns the files of base, with those of top added or put in their place.
func overlay(base, top map[string]string) map[string]string {
	files := map[string]string{}
	maps.Copy(files, base)
	maps.Copy(files, top)
	return files
}
