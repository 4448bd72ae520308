//go:build unix

package yamledit

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk.
func TestWriteAllPutsTheOldTextBackIfTheNewDoesNotFit(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("file", []byte(textAsRead), 0o600); err != nil {
		t.Fatal(err)
	}
	file, _ := editFirst(t, textAsRead, "replace /a 2000000")
	file.Name = "file"

	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	small := usual
	small.Cur = 8
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &small); err != nil {
		t.Fatal(err)
	}
	writeErr := WriteAll([]*File{file})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(writeErr, syscall.EFBIG) {
		t.Errorf("got the error %v, want %v", writeErr, syscall.EFBIG)
	}
	wantFiles(t, map[string]string{"file": textAsRead})
}
