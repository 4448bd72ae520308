package filewatch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// watch counts the changes reported of one file. Time is synctest's.
func watch(t *testing.T, file string) *atomic.Int32 {
	t.Helper()
	changes := &atomic.Int32{}
	watcher := New(func() []string { return []string{file} })
	go watcher.Run(t.Context(), func() { changes.Add(1) })
	return changes
}

func TestEachWayOfSavingIsReportedOnce(t *testing.T) {
	write := func(file, text string) error { return os.WriteFile(file, []byte(text), 0o600) }
	for name, save := range map[string]func(file string) error{
		"written in place": func(file string) error { return write(file, "longer") },
		"deleted":          os.Remove,
		"replaced by a file of the same size and age": func(file string) error {
			info, _ := os.Stat(file)
			testenv.Must(t, write(file+".new", "new"))
			testenv.Must(t, os.Chtimes(file+".new", info.ModTime(), info.ModTime()))
			return os.Rename(file+".new", file)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				file := filepath.Join(t.TempDir(), "file")
				testenv.Must(t, write(file, "old"))
				changes := watch(t, file)
				time.Sleep(time.Minute + interval/2)
				if got := changes.Load(); got != 0 {
					t.Fatalf("%d changes before any was made", got)
				}
				testenv.Must(t, save(file))
				time.Sleep(time.Minute)
				if got := changes.Load(); got != 1 {
					t.Errorf("%d changes, want 1", got)
				}
			})
		})
	}
}

func TestAFileStillBeingWrittenIsNotReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "file"))
		testenv.Must(t, err)
		defer file.Close()
		changes := watch(t, file.Name())
		time.Sleep(interval / 2)
		for range 10 {
			_, err := file.WriteString("more")
			testenv.Must(t, err)
			time.Sleep(interval)
		}
		if got := changes.Load(); got != 0 {
			t.Errorf("%d changes during the write", got)
		}
		time.Sleep(interval)
		if got := changes.Load(); got != 1 {
			t.Errorf("%d changes after the write, want 1", got)
		}
	})
}

func TestAReadThatAWriteDisturbedIsMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "file")
		watcher := New(func() []string { return []string{file} })
		testenv.WriteFile(t, file, "text")
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		var disturbed []bool
		watcher.Run(ctx, func() {
			// The file comes back just as it was reported, so no later poll sees a change.
			if disturbed == nil {
				testenv.Must(t, os.Rename(file, file+"~"))
				defer func() { testenv.Must(t, os.Rename(file+"~", file)) }()
			}
			disturbed = append(disturbed, watcher.Disturbed())
		})
		if want := []bool{true, false}; !slices.Equal(disturbed, want) {
			t.Errorf("disturbed: %v, want %v", disturbed, want)
		}
	})
}
