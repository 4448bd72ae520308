// Package filewatch notices when files have changed and come to rest.
//
// It polls. A notification follows one inode, and so misses a ConfigMap's
// symlink swap, an editor's rename, and any change on a network file system.
package filewatch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"time"
)

const interval = 300 * time.Millisecond

// Watcher watches a list of files, which may itself change.
type Watcher struct {
	list func() []string
	// reported is the state of the files when Run last called changed.
	reported snapshot
	// disturbed is set if the files were written to while changed read them. It
	// must then be called again, even if they end up as they were reported.
	disturbed bool
}

// New notes the present state of the files that list returns. Call it before
// the first read, so that no change can fall between the two.
func New(list func() []string) *Watcher {
	return &Watcher{list: list, reported: takeSnapshot(list())}
}

// Run calls changed whenever the files have changed and then kept still from
// one poll to the next, so that a write in progress is not taken for its result.
func (w *Watcher) Run(ctx context.Context, changed func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	previous := w.reported
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		current := takeSnapshot(w.list())
		atRest := current.equal(previous)
		unreported := w.disturbed || !current.equal(w.reported)
		if atRest && unreported {
			w.reported = current
			w.disturbed = false
			changed()
		}
		previous = current
	}
}

// Disturbed reports whether a write has begun since Run called changed. That function
// calls it after reading the files, to learn whether it may have read half of a write.
// If so, Run will call changed again once the files are at rest.
func (w *Watcher) Disturbed() bool {
	w.disturbed = !takeSnapshot(w.list()).equal(w.reported)
	return w.disturbed
}

// snapshot is the state of some files, by path. It has nil for a path that is
// missing or is not a regular file. A pipe can be read only once, so writing to
// one must not count as a change.
type snapshot map[string]fs.FileInfo

func takeSnapshot(paths []string) snapshot {
	files := snapshot{}
	for _, path := range paths {
		files[path] = nil
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files[path] = info
		}
	}
	return files
}

func (s snapshot) equal(other snapshot) bool {
	return maps.EqualFunc(s, other, sameState)
}

func sameState(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
