package engine

import (
	"context"
	"errors"
	"time"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

var errOutOfTime = errors.New("over its share of the request's time")

// clock shares a request's time among its rules, so that a slow one fails alone
// and the answer still goes out. Its zero value, for a request without a
// deadline, limits nothing.
type clock struct {
	// stop is when all rules have run. The time after it is for proving the patch and sending it.
	stop time.Time
	// rules is how many rules share the time.
	rules int
	// own is the time that each rule is sure of, over all the passes of an attempt.
	own  time.Duration
	used map[*rule.Rule]time.Duration
	// pool is for the rules that need more. One turn may take half of what is in it.
	pool time.Duration
	// registriesUntil ends all waiting for registries. The first wait sets it.
	registriesUntil time.Time
	// searchUntil ends the search for the edits that cause problems, which is no rule's own work.
	searchUntil time.Time
}

func newClock(ctx context.Context) clock {
	deadline, ok := ctx.Deadline()
	if !ok {
		return clock{}
	}
	return clock{stop: deadline.Add(-time.Until(deadline) / 4), used: map[*rule.Rule]time.Duration{}}
}

// share divides the time that is left among a number of rules. It keeps a fifth
// back, so that the others can run again when one of them has to be taken out.
func (c *clock) share(rules int) {
	if c.stop.IsZero() || rules == 0 {
		return
	}
	shared := max(time.Until(c.stop), 0) * 4 / 5
	c.rules, c.pool = rules, shared/2
	c.own = (shared - c.pool) / time.Duration(rules)
	clear(c.used)
}

// startTurn returns the context for one turn of a rule, and the function that ends the turn.
func (c *clock) startTurn(ctx context.Context, r *rule.Rule) (context.Context, func()) {
	if c.stop.IsZero() {
		return ctx, func() {}
	}
	start := time.Now()
	ownLeft := max(c.own-c.used[r], 0)
	allowed := min(ownLeft+c.pool/2, c.stop.Sub(start))
	ctx, cancel := context.WithDeadlineCause(ctx, start.Add(allowed), errOutOfTime)
	return ctx, func() {
		cancel()
		took := time.Since(start)
		c.used[r] += took
		borrowed := max(took-ownLeft, 0)
		c.pool = max(c.pool-borrowed, 0)
	}
}

// startLookup returns the context for a lookup, and the function that ends it. A slow
// lookup is no rule's fault, so the rules then share anew the time that it has left them.
func (c *clock) startLookup(ctx context.Context) (context.Context, func()) {
	if c.stop.IsZero() {
		return ctx, func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Until(c.stop)*2/3)
	return ctx, func() {
		cancel()
		c.share(c.rules)
	}
}

// startRegistryLookup is startLookup with one deadline for the whole request. Otherwise
// each rule that asks a slow registry would take most of the time that the last one left.
func (c *clock) startRegistryLookup(ctx context.Context) (context.Context, func()) {
	ctx, end := c.startLookup(ctx)
	if c.stop.IsZero() {
		return ctx, end
	}
	if c.registriesUntil.IsZero() {
		c.registriesUntil, _ = ctx.Deadline()
	}
	ctx, cancel := context.WithDeadline(ctx, c.registriesUntil)
	return ctx, func() {
		cancel()
		end()
	}
}

// startSearch allows a third of the time that is left for finding out which defaults must stand back.
func (c *clock) startSearch() {
	if !c.stop.IsZero() {
		c.searchUntil = time.Now().Add(time.Until(c.stop) / 3)
	}
}

func (c *clock) searchIsOver() bool { return !c.stop.IsZero() && time.Now().After(c.searchUntil) }

// untilStop returns a context that ends when all rules must have run.
func (c *clock) untilStop(ctx context.Context) (context.Context, func()) {
	if c.stop.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, c.stop, errOutOfTime)
}
