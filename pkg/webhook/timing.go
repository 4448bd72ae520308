package webhook

import (
	"time"
)

// A review that has had to wait starts only if it has timeMargin times as long left
// as its flow typically takes. The engine gives each rule only a part of the time
// that is left, and a rule that runs out of time may deny a valid write.
const timeMargin = 4

// timing is what the caller's timeout means for a review.
type timing struct {
	// deadline is when the caller gives up.
	deadline time.Time
	// startBy is the latest that work may start. It leaves the rules a quarter of
	// the timeout, however quick they are thought to be.
	startBy time.Time
}

func newTiming(arrival time.Time, timeout time.Duration) timing {
	deadline := arrival.Add(timeout)
	return timing{deadline: deadline, startBy: deadline.Add(-timeout / 4)}
}

// allows reports whether there is time for a review that starts at start and
// typically takes the given time.
func (t timing) allows(start time.Time, typical time.Duration) bool {
	return !start.After(t.startBy) && t.deadline.Sub(start) >= timeMargin*typical
}
