package webhook

import (
	"slices"
	"sync"
	"time"
)

// maxWaiting bounds the memory of the reviews that wait, whatever the server's
// limit on connections.
const maxWaiting = 1024

// timeMargin is how many times its flow's typical time a review must have left,
// if it has had to wait. The engine gives each rule only a part of what is left,
// and a rule that fails for want of time may deny a write that is in order.
const timeMargin = 4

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
	// recent is how long the latest reviews took, oldest first.
	recent []time.Duration
	// typical is the median of recent, or zero until there are enough of them.
	typical time.Duration
}

// ticket is a review's place in the queue.
type ticket struct {
	flow   *flowState
	timing timing
	// verdict receives true when the review may start, or false if it is shed.
	verdict chan bool
}

// timing is what the caller's timeout means for a review.
type timing struct {
	// deadline is when the caller gives up.
	deadline time.Time
	// startBy leaves the rules a quarter of the timeout. With only a sliver of it
	// they would run out of time, and fail though there is nothing wrong with them.
	startBy time.Time
}

func newTiming(arrival time.Time, timeout time.Duration) timing {
	deadline := arrival.Add(timeout)
	return timing{deadline: deadline, startBy: deadline.Add(-timeout / 4)}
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
		state = &flowState{flow: f}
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
	f.record(took)
	q.forgetIfIdle(f)
	q.dispatch()
}

// dispatch sheds the waiting reviews that have no hope, and starts those that have room.
func (q *queue) dispatch() {
	now := time.Now()
	ahead := map[*flowState]int{}
	stillWaiting := q.waiting[:0]
	for _, t := range q.waiting {
		switch {
		case t.wouldBeLate(now, ahead[t.flow]), len(stillWaiting) == maxWaiting:
			q.shed(t)
		case q.hasRoom(t.flow):
			q.start(t)
		default:
			ahead[t.flow]++
			stillWaiting = append(stillWaiting, t)
		}
	}
	clear(q.waiting[len(stillWaiting):])
	q.waiting = stillWaiting
}

func (q *queue) hasRoom(f *flowState) bool {
	wouldHold := (f.working + 1) * f.seats()
	wouldRemain := q.freeSeats - f.seats()
	return wouldHold <= wouldRemain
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

// wouldBeLate reports whether a review, with so many of its flow ahead of it,
// would start after its startBy or without its timeMargin. It assumes that no
// other flow gets in the way, because to shed a review wrongly is worse than to
// shed it late.
func (t *ticket) wouldBeLate(now time.Time, ahead int) bool {
	typical := t.flow.typical
	rounds := ahead / t.flow.concurrency()
	start := now.Add(time.Duration(rounds) * typical)
	return start.After(t.timing.startBy) || t.timing.deadline.Sub(start) < timeMargin*typical
}

// record notes how long a review took. It takes the median of two rounds of
// reviews, so that nothing is shed for a few slow ones, or for a first round
// that all waited for one lookup.
func (f *flowState) record(took time.Duration) {
	round := f.concurrency()
	f.recent = append(f.recent, took)
	if len(f.recent) > 2*round+1 {
		f.recent = f.recent[1:]
	}
	if len(f.recent) > round {
		sorted := slices.Sorted(slices.Values(f.recent))
		// Until there are two rounds, the missing ones count as the fastest.
		f.typical = sorted[len(sorted)-1-round]
	}
}
