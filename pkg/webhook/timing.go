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

// pace is how long the latest of some reviews took, and from that, when those
// that wait will start. It assumes that no others get in their way, because to
// shed a review wrongly is worse than to shed it late.
type pace struct {
	// round is how many of them are worked on at once.
	round int
	// took has the oldest first.
	took []time.Duration

	// The rest is the forecast: from a time on, each round takes so long, and so
	// many reviews wait ahead of the next.
	from  time.Time
	takes time.Duration
	ahead int
}

func (p *pace) record(took time.Duration) {
	p.took = append(p.took, took)
	if len(p.took) > 2*forecastRounds*p.round+1 {
		p.took = p.took[1:]
	}
}

// typical returns the median of the latest reviews, of which it takes enough
// that so many rounds of slow ones do not move it. Any that are still missing
// count as taking no time.
func (p *pace) typical(rounds int) time.Duration {
	ignored := rounds * p.round
	if len(p.took) <= ignored {
		return 0
	}
	latest := p.took[max(len(p.took)-2*ignored-1, 0):]
	sorted := slices.Sorted(slices.Values(latest))
	return sorted[len(sorted)-1-ignored]
}

func (p *pace) beginForecast(now time.Time) {
	p.from = now
	p.takes = p.typical(forecastRounds)
	p.ahead = 0
}

func (p *pace) nextStart() time.Time {
	return p.from.Add(time.Duration(p.ahead/p.round) * p.takes)
}
