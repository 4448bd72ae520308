package manifest

import (
	"errors"
	"os"
	"testing"
)

func changedFile(t *testing.T, name string) *File {
	t.Helper()
	file, _ := editFirst(t, "a: 1\n", "replace /a 2")
	file.Name = name
	return file
}

func TestWriteAllKeepsModesAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("real", nil, 0o600), os.Chmod("real", 0o640), os.Symlink("real", "link")); err != nil {
		t.Fatal(err)
	}
	if err := WriteAll([]*File{changedFile(t, "link"), {Name: "unchanged"}}); err != nil {
		t.Fatal(err)
	}
	text, mode, target := must(os.ReadFile("real"))(t), must(os.Stat("real"))(t).Mode(), must(os.Readlink("link"))(t)
	if entries := must(os.ReadDir("."))(t); string(text) != "a: 2\n" || mode != 0o640 || target != "real" || len(entries) != 2 {
		t.Errorf("got %q with mode %v, a link to %s, and the entries %v", text, mode, target, entries)
	}
}

func TestWriteAllWritesNothingIfOneFileCannotBeWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("first", []byte("a: 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := WriteAll([]*File{changedFile(t, "first"), changedFile(t, "gone/second")})
	text, entries := must(os.ReadFile("first"))(t), must(os.ReadDir("."))(t)
	if err == nil || string(text) != "a: 1\n" || len(entries) != 1 {
		t.Errorf("got the error %v, the text %q, and the entries %v", err, text, entries)
	}
}
