package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	var err error
	// The first two are how the kubelet lays out a ConfigMap.
	for _, name := range []string{"d/..2026_01_01/a.yaml", "d/..2026_01_01/b.json", "d/sub/c.YML", "d/README.md", "d/.git/x.yaml", "named.txt"} {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600))
	}
	for link, target := range map[string]string{
		"d/..data": "..2026_01_01", "d/a.yaml": "..data/a.yaml", "d/b.json": "..data/b.json", "d/sub/loop": "..", "d/dangling": "nowhere",
	} {
		err = errors.Join(err, os.Symlink(target, link))
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := Find("named.txt", "d", "d/sub/../a.yaml")
	if diff := cmp.Diff([]string{"named.txt", "d/a.yaml", "d/b.json", "d/sub/c.YML"}, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestReadFileRefusesALargeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.yaml")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v, want %v", err, errTooLarge)
	}
}
