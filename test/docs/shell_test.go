package docs_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// defaultServer is where kubegraft serve listens if it is given no flags.
const defaultServer = "https://127.0.0.1:9443/mutate"

// commandTimeout ends a command that waits for something that never happens, so that the test can name it.
const commandTimeout = 5 * time.Minute

// A shell runs one page's commands in a scratch directory.
type shell struct {
	dir string
	env []string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	dir, home, plugins := t.TempDir(), t.TempDir(), t.TempDir()
	for _, name := range []string{"config", "deploy"} {
		testenv.Must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(testenv.Path(name))))
	}
	testenv.Must(t, os.Symlink(testenv.Binary(t), filepath.Join(plugins, "kubectl-graft")))
	path := filepath.Dir(testenv.Binary(t)) + ":" + plugins
	for _, tool := range []string{"helm", "kustomize", "kubectl", "kyverno"} {
		path += ":" + filepath.Dir(testenv.Tool(t, tool))
	}
	// Nothing else is inherited, so no example can reach a developer's cluster or helm plugins.
	return &shell{dir: dir, env: []string{
		"PATH=" + path + ":" + os.Getenv("PATH"), "HOME=" + home, "TESTDATA=" + testenv.Path("test/docs/testdata"),
	}}
}

func (s *shell) bash(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	// A child of bash may outlive it, and hold the output open.
	cmd.WaitDelay = 10 * time.Second
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// setUp runs a script whose output does not matter, and of which every command must succeed.
func (s *shell) setUp(t *testing.T, script string) error {
	if output, err := s.bash(t.Context(), "-euo", "pipefail", "-c", script); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// check returns an error if an example's command does not do what the page shows.
func (s *shell) check(t *testing.T, e example) error {
	t.Helper()
	command := e.command
	if strings.Contains(command, defaultServer) {
		command = strings.ReplaceAll(command, defaultServer, testenv.Serve(t).URL)
	}
	output, err := s.bash(t.Context(), "-c", command)
	if !matches(e.output, output) {
		return fmt.Errorf("$ %s(-shown +got)\n%s", e.command, cmp.Diff(strings.Split(e.output, "\n"), strings.Split(output, "\n")))
	}
	if err != nil && strings.Trim(e.output, ". \n") == "" && !isFinding(e.command, err) {
		return fmt.Errorf("$ %sfails, and the page does not show it: %w\n%s", e.command, err, output)
	}
	return nil
}

// isFinding reports whether a command has ended with status 1, by which kubegraft, diff and grep give an answer.
// From helm and kubectl, that status is any error.
func isFinding(command string, err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 1 {
		return false
	}
	words := strings.Fields(command)
	switch {
	case len(words) < 2 || strings.Contains(command, "|"):
		return true
	case words[0] == "kubectl":
		return words[1] == "diff" || words[1] == "graft"
	default:
		return words[0] != "helm"
	}
}
