package webhook

import (
	"slices"
	"sync"
	"time"
)

// maxWaiting bounds the memory of the reviews that wait, whatever the server's
// limit on connections.
const maxWaiting = 1024

// queue decides when each review is worked on, in the manner of the API
// server's own priority and fairness.
//
// A review starts if its flow would then hold no more seats than remain free.
// So a flow of slow or large reviews gets half of the seats at most, a second
// one half of the rest, and large reviews always leave room for a smaller one.
// The others wait in order of arrival, and are shed as soon as it shows that
// they would start too late.
type queue struct {
	mu        sync.Mutex
	freeSeats int
	// flows has only those with a review that is waiting or at work, so a flow
	// that was slow in the past is not judged by it.
	flows   map[flow]*flowState
	waiting []*ticket
}

func newQueue() *queue {
	return &queue{freeSeats: totalSeats, flows: map[flow]*flowState{}}
}

// flowState is what the queue knows of a flow.
type flowState struct {
	flow
	working, waiting int
	history          history
}

// ticket is a review's place in the queue.
type ticket struct {
	flow   *flowState
	timing timing
	// verdict receives true when the review may start, or false if it is shed.
	verdict chan bool
}

// wait returns once a review may start, or with ok false once it is shed. If it
// may start, the caller must call finish when the work is done.
func (q *queue) wait(f flow, timing timing) (finish func(), ok bool) {
	t := q.join(f, timing)
	tooLate := time.AfterFunc(time.Until(timing.startBy), func() { q.expire(t) })
	defer tooLate.Stop()
	if !<-t.verdict {
		return nil, false
	}
	started := time.Now()
	return func() { q.finish(t.flow, time.Since(started)) }, true
}

func (q *queue) join(f flow, timing timing) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	state := q.flows[f]
	if state == nil {
		state = &flowState{flow: f, history: history{round: f.concurrency()}}
		q.flows[f] = state
	}
	t := &ticket{flow: state, timing: timing, verdict: make(chan bool, 1)}
	state.waiting++
	// With room, a review has all of its time, and gets its chance however slow the flow is.
	if q.hasRoom(state) {
		q.start(t)
		return t
	}
	q.waiting = append(q.waiting, t)
	q.dispatch()
	return t
}

// expire sheds a review that is still waiting at its startBy.
func (q *queue) expire(t *ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.waiting, t); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		q.shed(t)
	}
}

func (q *queue) finish(f *flowState, took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.freeSeats += f.seats()
	f.working--
	f.history.record(took)
	q.forgetIfIdle(f)
	q.dispatch()
}

// dispatch starts the waiting reviews that have room, and sheds those that have no hope.
func (q *queue) dispatch() {
	now := time.Now()
	forecasts := map[*flowState]*forecast{}
	stillWaiting := q.waiting[:0]
	for _, t := range q.waiting {
		if q.hasRoom(t.flow) {
			q.startUnlessLate(t, now)
			continue
		}
		next := forecasts[t.flow]
		if next == nil {
			next = t.flow.history.forecast(now)
			forecasts[t.flow] = next
		}
		if len(stillWaiting) == maxWaiting || !t.timing.allows(next.start(), next.takes) {
			q.shed(t)
			continue
		}
		next.ahead++
		stillWaiting = append(stillWaiting, t)
	}
	clear(q.waiting[len(stillWaiting):])
	q.waiting = stillWaiting
}

func (q *queue) hasRoom(f *flowState) bool {
	wouldHold := (f.working + 1) * f.seats()
	wouldRemain := q.freeSeats - f.seats()
	return wouldHold <= wouldRemain
}

func (q *queue) startUnlessLate(t *ticket, now time.Time) {
	if t.timing.allows(now, t.flow.history.typical(latestRounds)) {
		q.start(t)
	} else {
		q.shed(t)
	}
}

func (q *queue) start(t *ticket) {
	q.freeSeats -= t.flow.seats()
	t.flow.waiting--
	t.flow.working++
	t.verdict <- true
}

func (q *queue) shed(t *ticket) {
	t.flow.waiting--
	q.forgetIfIdle(t.flow)
	t.verdict <- false
}

func (q *queue) forgetIfIdle(f *flowState) {
	if f.working == 0 && f.waiting == 0 {
		delete(q.flows, f.flow)
	}
}
