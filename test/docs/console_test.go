package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// defaultServer is where kubegraft serve listens if it is given no flags.
const defaultServer = "https://127.0.0.1:9443/mutate"

func TestConsoleExamples(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		t.Parallel()
		sh := newShell(t)
		for _, b := range p.blocks {
			if b.title != "" {
				testenv.WriteFile(t, filepath.Join(sh.dir, b.title), b.text)
			}
			if b.language != "console" {
				continue
			}
			if !strings.HasPrefix(b.text, "$ ") {
				t.Fatalf("line %d: a console block starts with a command", b.line)
			}
			for _, e := range examples(b.text) {
				sh.check(t, b.line, e)
			}
		}
	})
}

// An example is a command and the output that the page shows for it.
type example struct{ command, output string }

// examples splits a console block. A command goes on after a line that ends in \ or |.
func examples(console string) []example {
	var all []example
	continued := false
	for line := range strings.Lines(console) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			all, line, continued = append(all, example{}), command, true
		}
		if last := &all[len(all)-1]; continued {
			last.command += line
			continued = strings.HasSuffix(line, "\\\n") || strings.HasSuffix(line, "|\n")
		} else {
			last.output += line
		}
	}
	return all
}

// matches compares output with what a page shows, where ... stands for any lines.
// Blank lines at the end are left to the page's layout.
func matches(shown, output string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(strings.TrimRight(shown, "\n") + "\n") {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(strings.TrimRight(output, "\n") + "\n")
}

func TestMatches(t *testing.T) {
	for _, test := range []struct {
		shown, output string
		want          bool
	}{
		{"", "", true},
		{"", "a\n", false},
		{"a\n", "a", true},
		{"a\n", "a\nb\n", false},
		{"a.\n", "ab\n", false},
		{"a\n...\nd\n", "a\nb\nc\nd\n", true},
		{"a\n...\nd\n", "a\nd\n", true},
		{"a\n...\nd\n", "a\nbd\n", false},
	} {
		if got := matches(test.shown, test.output); got != test.want {
			t.Errorf("matches(%q, %q) = %v, want %v", test.shown, test.output, got, test.want)
		}
	}
}

// A shell runs one page's commands in a scratch directory.
type shell struct {
	dir string
	env []string
}

func newShell(t *testing.T) shell {
	t.Helper()
	dir, home := t.TempDir(), t.TempDir()
	for _, name := range []string{"config", "deploy"} {
		testenv.Must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(testenv.Path(name))))
	}
	path := filepath.Dir(testenv.Binary(t))
	for _, tool := range []string{"helm", "kustomize", "kubectl"} {
		path += ":" + filepath.Dir(testenv.Tool(t, tool))
	}
	// Nothing else is inherited, so no example can reach a developer's cluster or helm plugins.
	return shell{dir: dir, env: []string{"PATH=" + path + ":" + os.Getenv("PATH"), "HOME=" + home}}
}

func (s shell) check(t *testing.T, line int, e example) {
	t.Helper()
	command := e.command
	if strings.Contains(command, defaultServer) {
		command = strings.ReplaceAll(command, defaultServer, testenv.Serve(t).URL)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", command)
	cmd.Dir, cmd.Env = s.dir, s.env
	output, err := cmd.CombinedOutput()
	switch {
	case !matches(e.output, string(output)):
		t.Errorf("block at line %d: $ %s(-shown +got)\n%s", line, e.command, cmp.Diff(e.output, string(output)))
	case err != nil && strings.Trim(e.output, ". \n") == "" && cmd.ProcessState.ExitCode() != 1:
		t.Errorf("block at line %d: $ %sfails, and the page does not show it: %v\n%s", line, e.command, err, output)
	}
}
