package yamledit

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const textAsRead, textAsRevised = "a: 100\n", "a: 2\n"

// changedFile returns a file that was read as textAsRead, and is to become textAsRevised.
func changedFile(t *testing.T, name string) *File {
	t.Helper()
	file, _ := editFirst(t, textAsRead, "replace /a 2")
	file.Name = name
	return file
}

// wantFiles checks the text of each file in the working directory, and that there is no other.
func wantFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, entry := range must(os.ReadDir("."))(t) {
		got[entry.Name()] = string(must(os.ReadFile(entry.Name()))(t))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

// The owner and the access control list belong to the file's inode, so they stay if it does.
func TestWriteAllKeepsTheFileItself(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.WriteFile("real", []byte(textAsRead), 0o600), os.Chmod("real", 0o640), os.Symlink("real", "link"), os.Link("real", "hard"))
	if err != nil {
		t.Fatal(err)
	}
	before := must(os.Stat("real"))(t)
	if err := WriteAll([]*File{changedFile(t, "link"), changedFile(t, "hard"), {Name: "unchanged"}}); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, map[string]string{"real": textAsRevised, "link": textAsRevised, "hard": textAsRevised})
	after, target := must(os.Stat("real"))(t), must(os.Readlink("link"))(t)
	if !os.SameFile(before, after) || after.Mode() != 0o640 || target != "real" {
		t.Errorf("got the same inode: %v, the mode %v, and a link to %s", os.SameFile(before, after), after.Mode(), target)
	}
}

func TestWriteAllWritesNothingIfOneFileCannotBeWritten(t *testing.T) {
	for second, want := range map[string]error{"gone": fs.ErrNotExist, "edited": errEdited} {
		t.Run(second, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := errors.Join(os.WriteFile("first", []byte(textAsRead), 0o600), os.WriteFile("edited", []byte("a: 101\n"), 0o600)); err != nil {
				t.Fatal(err)
			}
			if err := WriteAll([]*File{changedFile(t, "first"), changedFile(t, second)}); !errors.Is(err, want) {
				t.Errorf("got the error %v, want %v", err, want)
			}
			wantFiles(t, map[string]string{"first": textAsRead, "edited": "a: 101\n"})
		})
	}
}

func TestCreateLeavesAFileThatHasAppeared(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := Create("new", []byte("theirs")); err != nil {
		t.Fatal(err)
	}
	if err := Create("new", []byte("ours")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got the error %v, want %v", err, fs.ErrExist)
	}
	wantFiles(t, map[string]string{"new": "theirs"})
}
