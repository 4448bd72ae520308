package history_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of the first history")
	seeds     = flag.Int("seeds", 100, "how many histories to run")
)

const (
	workers = 4
	// Shortening a history runs it many times, so only the first few that fail are shortened.
	mostShortened = 20
)

// TestRandomHistories has rules added, changed, audited and deleted while a user
// works on a workload. The model of what the user has is a twin of the workload, which
// gets the same writes in a namespace with no webhook. After each write:
//
//   - If the API server accepted it for the twin, it has accepted it under kubegraft.
//   - If the twin's template is as it was, the stored template is as it was.
//   - If not, as after a restart, the stored template is what today's rules make of the twin's.
//
// To search further than CI does, or to repeat one history:
//
//	go test ./test/history -run RandomHistories -v -timeout=0 -seeds=5000
//	go test ./test/history -run RandomHistories -v -first-seed=1234 -seeds=1
func TestRandomHistories(t *testing.T) {
	topics := readTopics(t)
	bare := newBareNamespace(t)
	var total tally
	var failures atomic.Int64

	queue := make(chan int)
	var group sync.WaitGroup
	for range workers {
		n := newNamespace(t)
		group.Go(func() {
			for seed := range queue {
				history := drawHistory(topics, seed)
				err := newTrial(n, bare, history, &total).run()
				if err == nil {
					continue
				}
				if failures.Add(1) <= mostShortened {
					history, err = shorten(n, bare, history, err)
				}
				t.Errorf("seed %d: %s\n%v", seed, history, err)
			}
		})
	}
	for i := range *seeds {
		queue <- *firstSeed + i
	}
	close(queue)
	group.Wait()
	t.Logf("%d histories, of which %d failed. %s", *seeds, failures.Load(), &total)
}

// shorten leaves out every step that the history does not need to break the same promise.
func shorten(n, bare *namespace, failing history, failure error) (history, error) {
	for i := range slices.Backward(failing.steps) {
		shorter := failing
		shorter.steps = slices.Delete(slices.Clone(failing.steps), i, i+1)
		err := newTrial(n, bare, shorter, &tally{}).run()
		if err != nil && errors.Is(err, errors.Unwrap(failure)) {
			failing, failure = shorter, err
		}
	}
	return failing, failure
}

// A tally counts writes by what was checked of them, which shows whether a run has tested much.
type tally struct {
	templateKept, templateChanged, withFailedRule, refusedAnyway, inBlindSpot atomic.Int64
}

func (t *tally) String() string {
	return fmt.Sprintf("%d writes left the user's template alone, and %d changed it, of which %d kept a failed rule's edits. "+
		"Not sent: %d that are refused without kubegraft, and %d in a blind spot.",
		t.templateKept.Load(), t.templateChanged.Load(), t.withFailedRule.Load(), t.refusedAnyway.Load(), t.inBlindSpot.Load())
}
