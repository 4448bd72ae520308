package engine

import (
	"errors"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// retryDropped gives another try to each rule that may have failed only because of a rule
// that has failed too. Without it, one bad rule could take a good one with it.
func (c *call) retryDropped(result guarded) (guarded, error) {
	waiting := c.inRetryOrder((*candidate).wasBesideFailedRule)
	for len(waiting) > 0 {
		droppedBefore := len(c.dropped)
		for _, r := range waiting {
			var err error
			result, err = c.retry(r, result)
			if err != nil {
				return guarded{}, err
			}
		}
		if len(c.dropped) == droppedBefore {
			break
		}
		// Some rules are back. Any that is still dropped may have lacked only what those write.
		waiting = c.inRetryOrder(func(r *candidate) bool { return !isCostly(r.failure) || r.wasBesideFailedRule() })
	}
	return result, nil
}

func (r *candidate) wasBesideFailedRule() bool {
	return slices.ContainsFunc(r.droppedBeside, func(other *candidate) bool { return other.failure != nil })
}

// inRetryOrder returns the dropped rules that deserve another try. Those that ran out of
// time may well use up the rest of it, so they come last. Of those, the ones that would
// deny the request come first, and then the latest to be dropped, which had the least time.
func (c *call) inRetryOrder(deservesRetry func(*candidate) bool) []*candidate {
	var quick, slowAndDenying, slow []*candidate
	for _, r := range c.dropped {
		if !deservesRetry(r) {
			continue
		}
		switch {
		case !errors.Is(r.failure, errOutOfTime):
			quick = append(quick, r)
		case r.Denies():
			slowAndDenying = append(slowAndDenying, r)
		default:
			slow = append(slow, r)
		}
	}
	slices.Reverse(slowAndDenying)
	slices.Reverse(slow)
	return slices.Concat(quick, slowAndDenying, slow)
}

// retry runs the rules again with a dropped one among them. If that costs any
// rule its place, be it this one or another, all goes back to the earlier result.
func (c *call) retry(r *candidate, earlier guarded) (guarded, error) {
	saved := c.checkpoint()
	r.failure = nil
	r.isDropped = false
	c.dropped = slices.DeleteFunc(c.dropped, func(other *candidate) bool { return other == r })
	c.standingBack = nil

	result, err := c.attemptUntilFinal()
	if err != nil {
		return guarded{}, err
	}
	if len(c.dropped) < len(saved.dropped) {
		return result, nil
	}
	c.restore(saved)
	return earlier, nil
}

// checkpoint is all that attempts change in a call, as it stood at one time.
type checkpoint struct {
	candidates []*candidate
	// states has a copy of each of candidates.
	states       []candidate
	changes      []change
	passes       int
	dropped      []*candidate
	standingBack map[*rule.Step]*fieldpath.Index[*standBack]
}

func (c *call) checkpoint() checkpoint {
	saved := checkpoint{
		candidates:   slices.Clone(c.candidates),
		changes:      slices.Clone(c.changes),
		passes:       c.passes,
		dropped:      slices.Clone(c.dropped),
		standingBack: c.standingBack, // It needs no copy, since a retry starts a new one.
	}
	for _, r := range c.candidates {
		saved.states = append(saved.states, *r)
	}
	return saved
}

func (c *call) restore(saved checkpoint) {
	c.candidates = saved.candidates
	c.changes = saved.changes
	c.passes = saved.passes
	c.dropped = saved.dropped
	c.standingBack = saved.standingBack
	for i, r := range c.candidates {
		*r = saved.states[i]
	}
}
