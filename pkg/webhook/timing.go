package webhook

import (
	"slices"
	"time"
)

// timeMargin is how many times its flow's typical time a review must have left,
// if it has had to wait. The engine gives each rule only a part of what is left,
// and a rule that fails for want of time may deny a write that is in order.
const timeMargin = 4

// timing is what the caller's timeout means for a review.
type timing struct {
	// deadline is when the caller gives up.
	deadline time.Time
	// startBy leaves the rules a quarter of the timeout, however quick they are thought to be.
	startBy time.Time
}

func newTiming(arrival time.Time, timeout time.Duration) timing {
	deadline := arrival.Add(timeout)
	return timing{deadline: deadline, startBy: deadline.Add(-timeout / 4)}
}

// allows reports whether a review that typically takes so long may start then.
func (t timing) allows(start time.Time, takes time.Duration) bool {
	return !start.After(t.startBy) && t.deadline.Sub(start) >= timeMargin*takes
}

// These say how many slow rounds of a flow's reviews are put down to chance.
const (
	// latestRounds is for a review that would start now. One slow round is not
	// enough, since all of it may have waited for one lookup.
	latestRounds = 1
	// forecastRounds is for those that would start later. The first rounds of a
	// burst share the CPU with its handshakes, and a forecast from them alone
	// would shed most of what there is time for.
	forecastRounds = 3
)

// history is how long a flow's latest reviews took.
type history struct {
	// round is how many of them are worked on at once.
	round int
	// took has the oldest first.
	took []time.Duration
}

func (h *history) record(took time.Duration) {
	h.took = append(h.took, took)
	if len(h.took) > 2*forecastRounds*h.round+1 {
		h.took = h.took[1:]
	}
}

// typical returns the median of the latest reviews, of which it takes enough
// that so many rounds of slow ones do not move it. Any that are still missing
// count as taking no time.
func (h *history) typical(rounds int) time.Duration {
	ignored := rounds * h.round
	if len(h.took) <= ignored {
		return 0
	}
	latest := h.took[max(len(h.took)-2*ignored-1, 0):]
	sorted := slices.Sorted(slices.Values(latest))
	return sorted[len(sorted)-1-ignored]
}

// forecast says when the next of a flow's waiting reviews would start. It
// assumes that no other flow gets in the way, because to shed a review wrongly
// is worse than to shed it late.
type forecast struct {
	from  time.Time
	round int
	// takes is how long each round is expected to take.
	takes time.Duration
	// ahead is how many of the flow's reviews wait in front of the next.
	ahead int
}

func (h *history) forecast(now time.Time) *forecast {
	return &forecast{from: now, round: h.round, takes: h.typical(forecastRounds)}
}

func (f *forecast) start() time.Time {
	return f.from.Add(time.Duration(f.ahead/f.round) * f.takes)
}
