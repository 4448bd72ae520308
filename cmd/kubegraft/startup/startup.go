// Package startup tunes Go's runtime before the init functions of Kubernetes'
// libraries run, which is too early for main. Those take most of the time of a
// short command.
//
// Of the packages whose imports are ready, Go initialises first the one whose path
// sorts first. So this one comes before k8s.io, as long as it imports next to nothing.
package startup

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent puts the first collection at a heap of 12 MB, where Go's default puts it at 4 MB.
const firstPercent = 300

//nolint:gochecknoinits // The whole purpose is to run before other packages' init functions.
func init() {
	// Nothing serves a heap profile, and its tables take over a megabyte.
	runtime.MemProfileRate = 0
	if os.Getenv("GOGC") == "" {
		postponeFirstCollection()
	}
}

// postponeFirstCollection lets a short command end with no collection. The libraries
// allocate 5 MB before main, so there would be two, and they would free next to nothing.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(firstPercent)
	// Nothing refers to this object, so the first collection frees it.
	runtime.AddCleanup(new(*byte), restorePercent, usual)
}

// restorePercent goes back to the usual percentage, unless the command has chosen its own, as serve does.
// Go tells the percentage only in return for setting it, so a chosen one has to be put back.
func restorePercent(usual int) {
	if chosen := debug.SetGCPercent(usual); chosen != firstPercent {
		debug.SetGCPercent(chosen)
	}
}
