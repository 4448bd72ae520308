package server

import (
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/go-logr/logr"
)

// heapShare leaves part of the container's memory for the program's own text.
const heapShare = 0.8

// BoundMemory tunes the collector, except where GOGC or GOMEMLIMIT does, and frees what start-up has left.
func BoundMemory(log logr.Logger) {
	if _, err := memlimit.Set(memlimit.WithRatio(heapShare)); err != nil {
		log.V(1).Info("Found no container memory limit", "cause", err.Error())
	}
	// The libraries' init functions leave 3 MB of garbage. Were it collected only in the
	// background, the rules would be loaded into new memory beside it.
	debug.FreeOSMemory()
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
}

// A collection marks all that the libraries keep, however small the reviews are. With a fixed
// percentage, a small heap is collected every few dozen reviews, and a large one doubles. So
// the heap may grow by minHeadroom between collections, or by minPercent if that is more.
// To see the gain, run test/bench with -gogc 75.
const (
	minHeadroom = 8 << 20
	minPercent  = 75
	// maxPercent is there because Go also lets any heap reach 4 MB for each 100 percent.
	maxPercent = 200
)

// paceCollector sets the collector's percentage for the heap that is live now, and does so again after each collection.
func paceCollector() {
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// Nothing refers to this object, so the next collection frees it.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	percent := 100 * minHeadroom / max(liveBytes, 1)
	return int(min(max(percent, minPercent), maxPercent))
}
