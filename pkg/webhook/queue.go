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
	// maxUnread is how many of those may be too large to have been read. Nothing
	// shows whether their clients have stalled, so they must not be able to take
	// all of a server's connections.
	maxUnread = maxWaiting / 2
)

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
	// next is the first waiting review whose flow has none at work. The reviews
	// that pass it leave the seats that it needs, or a stream of small ones could
	// keep a large one waiting for ever.
	next *ticket
	// crowds has the pace of the reviews of all flows, by the seats that each
	// takes. It says when a flow will get its first turn, in a burst that is spread
	// over many namespaces. A crowd is kept only while a flow waits for that, or it
	// would learn the pace of one slow flow and judge a later burst by it.
	crowds map[int]*pace
}

func newQueue() *queue {
	return &queue{freeSeats: totalSeats, flows: map[flow]*flowState{}, crowds: map[int]*pace{}}
}

// flowState is what the queue knows of a flow.
type flowState struct {
	flow
	working, waiting int
	pace             pace
}

// ticket is a review's place in the queue.
type ticket struct {
	flow   *flowState
	timing timing
	// verdict receives true when the review may start, or false if it is shed.
	verdict chan bool
	// overtaken is the review that was next when this one started, if any.
	overtaken *ticket
	// passersSeats is how many seats are held by the reviews that passed this one.
	passersSeats int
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
	return func() { q.finish(t, time.Since(started)) }, true
}

func (q *queue) join(f flow, timing timing) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	state := q.flows[f]
	if state == nil {
		state = &flowState{flow: f, pace: pace{round: f.concurrency()}}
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
		q.dispatch()
	}
}

func (q *queue) finish(t *ticket, took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	f := t.flow
	q.freeSeats += f.seats()
	if t.overtaken != nil {
		t.overtaken.passersSeats -= f.seats()
		t.overtaken = nil
	}
	f.working--
	f.pace.record(took)
	if crowd := q.crowds[f.seats()]; crowd != nil {
		crowd.record(took)
	}
	q.forgetIfIdle(f)
	q.dispatch()
}

// dispatch starts the waiting reviews that have room, and sheds those that have no hope.
func (q *queue) dispatch() {
	now := time.Now()
	for _, f := range q.flows {
		if f.waiting > 0 {
			f.pace.beginForecast(now)
		}
	}
	for _, crowd := range q.crowds {
		crowd.beginForecast(now)
	}
	q.next = nil
	stillWaiting := q.waiting[:0]
	unread := 0
	for _, t := range q.waiting {
		if q.hasRoom(t.flow) {
			q.startUnlessLate(t, now)
			continue
		}
		full := len(stillWaiting) == maxWaiting || (t.flow.waitsUnread() && unread == maxUnread)
		if full || q.isHopeless(t) {
			q.shed(t)
			continue
		}
		if t.flow.awaitsFirstTurn() {
			q.bookFirstTurn(t)
		}
		t.flow.pace.ahead++
		if t.flow.waitsUnread() {
			unread++
		}
		stillWaiting = append(stillWaiting, t)
	}
	clear(q.waiting[len(stillWaiting):])
	q.waiting = stillWaiting
	maps.DeleteFunc(q.crowds, func(_ int, crowd *pace) bool { return crowd.ahead == 0 })
}

// hasRoom reports whether one more of a flow's reviews may start. Those that pass
// the next review share the seats that it does not need, by the same rule as ever.
func (q *queue) hasRoom(f *flowState) bool {
	free := q.freeSeats
	if q.next != nil {
		// To start, the next review needs its own seats, and as many to remain free.
		needed := 2 * q.next.flow.seats()
		free = min(free, totalSeats-needed-q.next.passersSeats)
	}
	wouldHold := (f.working + 1) * f.seats()
	wouldRemain := free - f.seats()
	return wouldHold <= wouldRemain
}

// awaitsFirstTurn reports, during a dispatch, whether none of a flow's reviews
// is at work or has been found waiting so far.
func (f *flowState) awaitsFirstTurn() bool {
	return f.working == 0 && f.pace.ahead == 0
}

// isHopeless reports, during a dispatch, whether a review would start too late
// if it went on waiting.
func (q *queue) isHopeless(t *ticket) bool {
	start := t.flow.pace.nextStart()
	if crowd := q.crowds[t.flow.seats()]; crowd != nil && t.flow.awaitsFirstTurn() {
		start = crowd.nextStart()
	}
	return !t.timing.allows(start, t.flow.pace.takes)
}

// bookFirstTurn makes a review the next if there is none yet, and gives it a
// place in its crowd. The rest of its flow are expected to start from then on.
func (q *queue) bookFirstTurn(t *ticket) {
	if q.next == nil {
		q.next = t
	}
	f := t.flow
	crowd := q.crowds[f.seats()]
	if crowd == nil {
		crowd = &pace{round: f.concurrencyOfMany(), from: f.pace.from}
		q.crowds[f.seats()] = crowd
	}
	f.pace.from = crowd.nextStart()
	crowd.ahead++
}

func (q *queue) startUnlessLate(t *ticket, now time.Time) {
	if t.timing.allows(now, t.flow.pace.typical(latestRounds)) {
		q.start(t)
	} else {
		q.shed(t)
	}
}

func (q *queue) start(t *ticket) {
	q.freeSeats -= t.flow.seats()
	if q.next != nil {
		t.overtaken = q.next
		t.overtaken.passersSeats += t.flow.seats()
	}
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
