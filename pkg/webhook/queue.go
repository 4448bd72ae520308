package webhook

import (
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// maxWaiting bounds the memory of the reviews that wait, whatever the server's
	// limit on connections.
	maxWaiting = 1024
	// maxUnread is how many of those may be too large to have been read. We cannot
	// tell whether the client of an unread review has stalled, so such reviews must
	// not be able to take all of a server's connections.
	maxUnread = maxWaiting / 2
)

// queue decides when each review runs, in the manner of the API server's own
// priority and fairness.
//
// A review starts if its flow would then hold no more seats than remain free.
// So a flow of slow or large reviews gets half of the seats at most, a second
// one half of the rest, and large reviews always leave room for a smaller one.
// The others wait in order of arrival, and are shed as soon as it is clear that
// they would start too late.
type queue struct {
	mu        sync.Mutex
	freeSeats int
	// flows has only the flows with a review that is waiting or running. So a flow
	// that was slow in the past starts afresh, and is not expected to be slow again.
	flows   map[flow]*flowState
	waiting []*ticket
	// reserved is the first waiting review whose flow has none running, if there is
	// one. Later reviews may overtake it, but must leave the seats that it needs.
	// Otherwise a stream of small reviews could keep a large one waiting for ever.
	reserved *ticket
	// paceBySeats has the pace of all reviews that take a given number of seats,
	// whatever their flow. In a burst that is spread over many namespaces, most flows
	// have no pace of their own yet, and this says when each will get its first turn.
	// An entry is kept only while a flow waits for its first turn. Otherwise it would
	// learn the pace of one slow flow, and judge a later burst by that.
	paceBySeats map[int]*pace
}

func newQueue() *queue {
	return &queue{freeSeats: totalSeats, flows: map[flow]*flowState{}, paceBySeats: map[int]*pace{}}
}

// flowState is what the queue knows of a flow.
type flowState struct {
	flow
	// running and waiting count the flow's reviews.
	running, waiting int
	pace             pace
}

// verdict is how a review's wait ends.
type verdict int

const (
	verdictStart verdict = iota // The review has its seats.
	verdictShed                 // It would start too late, or the queue is full.
)

// ticket is a review's place in the queue.
type ticket struct {
	flow    *flowState
	timing  timing
	verdict chan verdict
	// overtook is the review that had seats reserved when this one started, if any.
	overtook *ticket
	// overtakingSeats is how many seats are held by the reviews that overtook this one.
	overtakingSeats int
}

// wait blocks until a review may start or is shed. After verdictStart, the caller
// must call finish when the work is done.
func (q *queue) wait(f flow, timing timing) (finish func(), v verdict) {
	t := q.join(f, timing)
	tooLate := time.AfterFunc(time.Until(timing.startBy), func() { q.expire(t) })
	defer tooLate.Stop()
	v = <-t.verdict
	if v == verdictShed {
		return nil, verdictShed
	}
	started := time.Now()
	return func() { q.finish(t, time.Since(started)) }, verdictStart
}

func (q *queue) join(f flow, timing timing) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	state := q.flows[f]
	if state == nil {
		state = &flowState{flow: f, pace: pace{roundSize: f.concurrency()}}
		q.flows[f] = state
	}
	t := &ticket{flow: state, timing: timing, verdict: make(chan verdict, 1)}
	state.waiting++
	// A review that need not wait still has all of its timeout, so it is started
	// without a look at the forecast, however slow its flow has been.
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
		q.dispatch()
	}
}

func (q *queue) finish(t *ticket, took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	f := t.flow
	q.freeSeats += f.seats()
	if t.overtook != nil {
		t.overtook.overtakingSeats -= f.seats()
		t.overtook = nil
	}
	f.running--
	f.pace.record(took)
	if shared := q.paceBySeats[f.seats()]; shared != nil {
		shared.record(took)
	}
	q.forgetIfIdle(f)
	q.dispatch()
}

// dispatch goes through the waiting reviews in order of arrival. It starts those
// that have room, sheds those that would start too late, and leaves the rest waiting.
func (q *queue) dispatch() {
	now := time.Now()
	q.beginForecasts(now)
	q.reserved = nil
	stillWaiting := q.waiting[:0]
	unread := 0
	for _, t := range q.waiting {
		if q.hasRoom(t.flow) {
			q.startUnlessLate(t, now)
			continue
		}
		full := len(stillWaiting) == maxWaiting || (t.flow.waitsUnread() && unread == maxUnread)
		if full || q.wouldStartTooLate(t) {
			q.shed(t)
			continue
		}
		if t.flow.awaitsFirstTurn() {
			q.bookFirstTurn(t)
		}
		t.flow.pace.forecast.ahead++
		if t.flow.waitsUnread() {
			unread++
		}
		stillWaiting = append(stillWaiting, t)
	}
	clear(q.waiting[len(stillWaiting):])
	q.waiting = stillWaiting
	maps.DeleteFunc(q.paceBySeats, func(_ int, shared *pace) bool { return shared.forecast.ahead == 0 })
}

func (q *queue) beginForecasts(now time.Time) {
	for _, f := range q.flows {
		if f.waiting > 0 {
			f.pace.beginForecast(now)
		}
	}
	for _, shared := range q.paceBySeats {
		shared.beginForecast(now)
	}
}

// hasRoom reports whether one more of a flow's reviews may start: the flow must
// then hold no more seats than remain free. Seats that are reserved for a waiting
// review do not count as free.
func (q *queue) hasRoom(f *flowState) bool {
	free := q.freeSeats
	if q.reserved != nil {
		// To start, the waiting review needs its own seats, and as many to remain free.
		needed := 2 * q.reserved.flow.seats()
		free = min(free, totalSeats-needed-q.reserved.overtakingSeats)
	}
	wouldHold := (f.running + 1) * f.seats()
	wouldRemain := free - f.seats()
	return wouldHold <= wouldRemain
}

// awaitsFirstTurn reports, during a dispatch, whether none of a flow's reviews
// is running or has been left waiting so far.
func (f *flowState) awaitsFirstTurn() bool {
	return f.running == 0 && f.pace.forecast.ahead == 0
}

// wouldStartTooLate reports, during a dispatch, whether the forecast leaves a
// review too little time if it goes on waiting.
func (q *queue) wouldStartTooLate(t *ticket) bool {
	start := t.flow.pace.nextStart()
	shared := q.paceBySeats[t.flow.seats()]
	if shared != nil && t.flow.awaitsFirstTurn() {
		start = shared.nextStart()
	}
	return !t.timing.allows(start, t.flow.pace.forecast.roundTime)
}

// bookFirstTurn is for the first waiting review of a flow that has none running.
// It reserves seats for the review, unless an earlier one has the reservation. It
// also lines the review up behind the first reviews of other flows of its size,
// and forecasts the rest of its flow from when its turn will come.
func (q *queue) bookFirstTurn(t *ticket) {
	if q.reserved == nil {
		q.reserved = t
	}
	f := t.flow
	shared := q.paceBySeats[f.seats()]
	if shared == nil {
		shared = &pace{
			roundSize: f.concurrencyAcrossFlows(),
			forecast:  forecast{firstRound: f.pace.forecast.firstRound},
		}
		q.paceBySeats[f.seats()] = shared
	}
	f.pace.forecast.firstRound = shared.nextStart()
	shared.forecast.ahead++
}

func (q *queue) startUnlessLate(t *ticket, now time.Time) {
	if t.timing.allows(now, t.flow.pace.typical(slowRoundsNow)) {
		q.start(t)
	} else {
		q.shed(t)
	}
}

func (q *queue) start(t *ticket) {
	q.freeSeats -= t.flow.seats()
	if q.reserved != nil {
		t.overtook = q.reserved
		t.overtook.overtakingSeats += t.flow.seats()
	}
	t.flow.waiting--
	t.flow.running++
	t.verdict <- verdictStart
}

func (q *queue) shed(t *ticket) {
	t.flow.waiting--
	q.forgetIfIdle(t.flow)
	t.verdict <- verdictShed
}

func (q *queue) forgetIfIdle(f *flowState) {
	if f.running == 0 && f.waiting == 0 {
		delete(q.flows, f.flow)
	}
}
