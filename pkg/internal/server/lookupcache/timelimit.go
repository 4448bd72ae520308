package lookupcache

import (
	"context"
	"time"
)

// timeLimit is a context's deadline that can be moved.
type timeLimit struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
}

func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, *timeLimit) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	return ctx, &timeLimit{ctx: ctx, cancel: cancel, timer: timer}
}

func (l *timeLimit) reset(limit time.Duration) { l.timer.Reset(limit) }

func (l *timeLimit) release() {
	l.timer.Stop()
	l.cancel(nil)
}

// explain replaces the error of a request that was cut off with the reason for that.
func (l *timeLimit) explain(err error) error {
	if err != nil && l.ctx.Err() != nil {
		return context.Cause(l.ctx)
	}
	return err
}
