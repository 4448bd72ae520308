//go:build unix

package cli

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestApplyInPlaceKeepsOwnerAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.WriteFile(t, "r.yaml", labelRule)
	testenv.WriteFile(t, "a.yaml", plainMap)
	testenv.Must(t, os.Chmod("a.yaml", 0o664))
	if os.Geteuid() == 0 {
		// Only root can give a file away, as when a container edits a mounted checkout.
		testenv.Must(t, os.Chown("a.yaml", 1234, 5678))
	}
	var before, after syscall.Stat_t
	testenv.Must(t, syscall.Stat("a.yaml", &before))
	printed(t, "apply", "--rules", "r.yaml", "-f", "a.yaml", "-i")
	testenv.Must(t, syscall.Stat("a.yaml", &after))
	if after.Uid != before.Uid || after.Gid != before.Gid || after.Mode != before.Mode {
		t.Errorf("got %d:%d with mode %o, want %d:%d with %o", after.Uid, after.Gid, after.Mode, before.Uid, before.Gid, before.Mode)
	}
	if got := filesBelow(t, ".")["a.yaml"]; got != plainMap+teamLabel {
		t.Errorf("got %q, want the label added", got)
	}
}

// editingReader is a standard input that lets a test act at the moment when it is read.
type editingReader func()

func (edit editingReader) Read([]byte) (int, error) {
	edit()
	return 0, io.EOF
}

func TestApplyInPlaceKeepsAnEditMadeMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.WriteFile(t, "r.yaml", labelRule)
	testenv.WriteFile(t, "a.yaml", plainMap)
	const edited = plainMap + "data: {mine: x}\n"
	// The Namespace is read after the manifests, and before they are written.
	stdin := io.MultiReader(strings.NewReader("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"), editingReader(func() {
		if err := os.WriteFile("a.yaml", []byte(edited), 0o600); err != nil {
			t.Error(err)
		}
	}))
	err := Run(t.Context(), strings.Fields("apply --rules r.yaml -f a.yaml -i --namespace-file -"), Streams{In: stdin, Out: io.Discard, Err: io.Discard})
	if ExitCode(err) != 2 || !strings.Contains(err.Error(), "edited after it was read") {
		t.Errorf("got %v, want an error that names the edit", err)
	}
	if got := filesBelow(t, ".")["a.yaml"]; got != edited {
		t.Errorf("got %q, want the file as it was edited", got)
	}
}
