package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	controllersource "sigs.k8s.io/controller-runtime/pkg/source"
)

// loop is a controller with a single item of work. It runs at the start, when
// an object that it watches changes, when it is woken, and every period.
type loop struct {
	name    string
	period  time.Duration
	watches []client.Object
	woken   chan event.GenericEvent
	// waking is set while wakeSoon waits.
	waking atomic.Bool
}

func newLoop(name string, period time.Duration, watches ...client.Object) *loop {
	l := &loop{name: name, period: period, watches: watches, woken: make(chan event.GenericEvent, 1)}
	l.wake() // This is the run at the start.
	return l
}

func (l *loop) wake() {
	select {
	case l.woken <- event.GenericEvent{}:
	default: // It is due to run anyway.
	}
}

// wakeSoon is wake for changes that the loop itself may cause. However many
// there are, they have it run once a second at most.
func (l *loop) wakeSoon() {
	alreadyWaking := l.waking.Swap(true)
	if alreadyWaking {
		return
	}
	time.AfterFunc(time.Second, func() {
		l.waking.Store(false)
		l.wake()
	})
}

// addLoop has the manager run a loop with sync as its work.
func (s *server) addLoop(l *loop, sync func(context.Context) error) error {
	log := s.Logger.WithName(l.name)
	runOnce := func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		return l.nextRun(sync(logr.NewContext(ctx, log)))
	}
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 10*time.Second)
	c, err := controller.New(l.name, s.manager, controller.Options{
		// Names must otherwise be unique in a process, which may run the server more than once.
		SkipNameValidation: new(true),
		// A request that hangs must not stop the loop for good.
		ReconciliationTimeout: time.Minute,
		RateLimiter:           backoff,
		Reconciler:            reconcile.Func(runOnce),
	})
	if err != nil {
		return err
	}
	// Every event becomes the same empty request, which is the loop's single item of work.
	enqueue := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{{}}
	})
	for _, kind := range l.watches {
		if err := c.Watch(controllersource.Kind(s.manager.GetCache(), kind, enqueue)); err != nil {
			return err
		}
	}
	return c.Watch(controllersource.Channel(l.woken, enqueue))
}

// nextRun tells the controller when to run the loop again, after a run that returned err.
func (l *loop) nextRun(err error) (reconcile.Result, error) {
	switch {
	case apierrors.IsConflict(err):
		// A conflict only means that the cache was behind, so it is not logged as an error.
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case err != nil:
		return reconcile.Result{}, err
	default:
		return reconcile.Result{RequeueAfter: l.period}, nil
	}
}
