package server

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/go-logr/logr"
)

const (
	// heapShare leaves part of the container's memory for the program's own text.
	heapShare = 0.8
	// gcPercent trades a little CPU for a smaller heap.
	gcPercent = 75
)

// BoundMemory tunes the collector, except where GOGC or GOMEMLIMIT does, and frees what start-up has left.
func BoundMemory(log logr.Logger) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if _, err := memlimit.Set(memlimit.WithRatio(heapShare)); err != nil {
		log.V(1).Info("Found no container memory limit", "cause", err.Error())
	}
	// The libraries' init functions leave 3 MB of garbage. Were it collected only in the
	// background, the rules would be loaded into new memory beside it.
	debug.FreeOSMemory()
}
