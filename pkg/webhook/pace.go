package webhook

import (
	"slices"
	"time"
)

// A round is as many reviews as run at once. These say how many slow rounds are
// put down to chance before reviews are expected to be slow.
const (
	// slowRoundsNow applies to a review that would start now. One slow round proves
	// nothing, since all of its reviews may have waited for the same lookup.
	slowRoundsNow = 1
	// slowRoundsInForecast applies to those that would start later. The first rounds
	// of a burst share the CPU with its TLS handshakes, and a forecast from them
	// alone would shed most of the reviews that there is time for.
	slowRoundsInForecast = 3
)

// pace records how long the latest of a group of reviews took, and forecasts from
// that when the waiting ones will start. It assumes that no other reviews get in
// their way, because to shed a review wrongly is worse than to shed it late.
type pace struct {
	// roundSize is how many of the reviews run at once.
	roundSize int
	// durations is how long the latest ones took, oldest first.
	durations []time.Duration
	// forecast is made anew by each dispatch.
	forecast forecast
}

// forecast says when waiting reviews will start, as a dispatch goes through them
// in order of arrival.
type forecast struct {
	// firstRound is when the first round of them starts.
	firstRound time.Time
	// roundTime is how long each round is expected to take.
	roundTime time.Duration
	// ahead counts those that the dispatch has left waiting so far.
	ahead int
}

func (p *pace) record(took time.Duration) {
	p.durations = append(p.durations, took)
	if len(p.durations) > p.sampleSize(slowRoundsInForecast) {
		p.durations = p.durations[1:]
	}
}

// sampleSize returns how many reviews it takes for slowRounds of slow ones to be
// fewer than half of them, and so not to move their median.
func (p *pace) sampleSize(slowRounds int) int {
	return 2*slowRounds*p.roundSize + 1
}

// typical returns the median duration of a sample of the latest reviews. If too
// few have finished to fill the sample, the rest count as taking no time.
func (p *pace) typical(slowRounds int) time.Duration {
	size := p.sampleSize(slowRounds)
	aboveMedian := size / 2
	if len(p.durations) <= aboveMedian {
		return 0
	}
	latest := p.durations[max(len(p.durations)-size, 0):]
	sorted := slices.Sorted(slices.Values(latest))
	return sorted[len(sorted)-1-aboveMedian]
}

func (p *pace) beginForecast(now time.Time) {
	p.forecast = forecast{firstRound: now, roundTime: p.typical(slowRoundsInForecast)}
}

// nextStart returns when a review would start if it waited behind those counted so far.
func (p *pace) nextStart() time.Time {
	roundsAhead := p.forecast.ahead / p.roundSize
	return p.forecast.firstRound.Add(time.Duration(roundsAhead) * p.forecast.roundTime)
}
