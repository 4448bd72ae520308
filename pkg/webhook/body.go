package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// maxBody leaves room for the largest legal review: two objects whose every
	// byte the API server has escaped to six.
	maxBody = 32 << 20
	// smallBody is how much of any review is read without asking. Most reviews
	// fit, so they never wait, whatever other clients do.
	smallBody = 64 << 10
	// mediumBody divides the two lanes, so that the largest reviews hold up
	// only each other.
	mediumBody = 1 << 20
	// laneBytes is what the reviews in one lane may hold between them.
	laneBytes = 4 << 20
	// mediumWorkers is the most medium reviews that are worked on at once.
	mediumWorkers = 4
)

// intake bounds the memory that reviews hold until they are answered.
type intake struct {
	medium, large lane
}

func newIntake() *intake {
	return &intake{medium: newLane(min(runtime.GOMAXPROCS(0), mediumWorkers)), large: newLane(1)}
}

// lane is a budget that reviews draw on as their bytes arrive, so that to
// announce a large body claims nothing. Half-read reviews could use it all up
// and wait on each other for ever, so one at a time may go beyond it.
type lane struct {
	budget, overdraft *semaphore.Weighted
	// workers admits reviews that have arrived whole. Verifying one takes many
	// times its size, so it is best begun only when it can also be finished.
	workers *semaphore.Weighted
}

func newLane(workers int) lane {
	return lane{
		budget:    semaphore.NewWeighted(laneBytes),
		overdraft: semaphore.NewWeighted(1),
		workers:   semaphore.NewWeighted(int64(workers)),
	}
}

var smallBuffers = sync.Pool{New: func() any { return new([smallBody]byte) }}

// body is a review's text, and its claim on a lane.
type body struct {
	data []byte
	// limit is the most room that data can need: a byte more than the text, to
	// find its end.
	limit     int
	small     *[smallBody]byte
	lane      lane
	drawn     int64
	overdrawn bool
	working   bool
}

// newBody returns an empty body for a request of the given length, which is
// negative if unknown. The caller must release it.
func (in *intake) newBody(length int64) *body {
	if length <= 0 {
		length = maxBody
	}
	b := &body{limit: int(length) + 1, small: smallBuffers.Get().(*[smallBody]byte), lane: in.large}
	b.data = b.small[:0]
	if length <= mediumBody {
		b.lane = in.medium
	}
	return b
}

func (b *body) release() {
	smallBuffers.Put(b.small)
	if b.drawn > 0 {
		b.lane.budget.Release(b.drawn)
	}
	if b.overdrawn {
		b.lane.overdraft.Release(1)
	}
	if b.working {
		b.lane.workers.Release(1)
	}
}

// read returns once the text has arrived and its turn has come.
func (b *body) read(ctx context.Context, from io.Reader) *refusal {
	for {
		if len(b.data) == cap(b.data) && b.grow(ctx) != nil {
			return tooBusy
		}
		n, err := from.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		switch {
		case len(b.data) >= b.limit:
			return tooLarge
		case errors.Is(err, io.EOF):
			return b.awaitWorker(ctx)
		case errors.Is(err, os.ErrDeadlineExceeded):
			return &refusal{status: http.StatusRequestTimeout, reason: "the review did not arrive within the timeout"}
		case err != nil:
			return malformed("the review was cut short", err)
		}
	}
}

func (b *body) awaitWorker(ctx context.Context) *refusal {
	if len(b.data) < smallBody {
		return nil
	}
	if b.working = b.lane.workers.Acquire(ctx, 1) == nil; !b.working {
		return tooBusy
	}
	return nil
}

// grow makes room for more text, and waits if the lane has none.
func (b *body) grow(ctx context.Context) error {
	size := min(4*cap(b.data), b.limit)
	more := int64(size - cap(b.data))
	switch {
	case b.overdrawn:
	case b.lane.budget.TryAcquire(more):
		b.drawn += more
	default:
		if err := b.lane.overdraft.Acquire(ctx, 1); err != nil {
			return err
		}
		b.overdrawn = true
	}
	b.data = append(make([]byte, 0, size), b.data...)
	return nil
}
