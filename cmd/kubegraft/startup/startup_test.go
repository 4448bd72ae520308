package startup

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func gcPercent() uint64 {
	samples := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// collectUntilRestored waits until the collector is no longer postponed.
func collectUntilRestored(t *testing.T) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		runtime.GC()
		return gcPercent() != firstPercent, nil
	})
	if err != nil {
		t.Fatalf("the percentage is still %d: %v", gcPercent(), err)
	}
}

// setPercent first lets the package's own init function finish its work, which would otherwise overlap with the test's.
func setPercent(t *testing.T, percent int) {
	t.Helper()
	collectUntilRestored(t)
	before := debug.SetGCPercent(percent)
	t.Cleanup(func() { debug.SetGCPercent(before) })
}

func TestOnlyTheFirstCollectionIsPostponed(t *testing.T) {
	setPercent(t, 120)
	postponeFirstCollection()
	collectUntilRestored(t)
	if got := gcPercent(); got != 120 {
		t.Errorf("got a percentage of %d, want 120", got)
	}
}

func TestACommandKeepsItsOwnPercentage(t *testing.T) {
	setPercent(t, 75)
	restorePercent(100)
	if got := gcPercent(); got != 75 {
		t.Errorf("got a percentage of %d, want 75", got)
	}
}
