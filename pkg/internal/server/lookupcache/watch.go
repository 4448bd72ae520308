package lookupcache

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
)

// phase is how a watch stands. Of two watches, that with the greater phase is the better one to read from.
type phase uint8

const (
	filling phase = iota
	failing
	current
)

// status is what is known of a watch at one moment.
type status struct {
	phase phase
	// cause is why it is failing.
	cause error
	// hasServed is set once the watch, or one that it replaces, has been filled.
	hasServed bool
}

func (s status) err() error {
	switch {
	case s.phase == current:
		return nil
	case s.phase == filling:
		return ErrFilling
	case s.hasServed:
		return fmt.Errorf("the watch was lost, so each object is read directly: %w", s.cause)
	default:
		return fmt.Errorf("the cache cannot be filled: %w", s.cause)
	}
}

// watch holds the objects of a selection, and knows whether they are current.
type watch struct {
	selection
	client  rest.Interface
	timing  timing
	log     logr.Logger
	metrics *metrics
	changed func()
	stop    context.CancelFunc

	mu        sync.RWMutex
	objects   map[objectName][]byte
	phase     phase
	cause     error
	hasServed bool
	// grace runs from the first of a series of errors. It is nil while there are none.
	grace *time.Timer
}

// get returns nil for an object that the watch does not have.
func (w *watch) get(name objectName) ([]byte, status) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.objects[name], status{phase: w.phase, cause: w.cause, hasServed: w.hasServed}
}

func (w *watch) status() status {
	_, status := w.get(objectName{})
	return status
}

func (w *watch) replace(objects map[objectName][]byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.metrics.objects.Add(float64(len(objects) - len(w.objects)))
	w.objects = objects
}

// put removes the object if it is nil.
func (w *watch) put(name objectName, object []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := len(w.objects)
	if object == nil {
		delete(w.objects, name)
	} else {
		w.objects[name] = object
	}
	w.metrics.objects.Add(float64(len(w.objects) - before))
}

// noteConnected is called when the objects have been listed, and their changes are coming in.
func (w *watch) noteConnected() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endGrace()
	if w.phase == current {
		return
	}
	w.log.Info("Watching objects that rules look up", "count", len(w.objects))
	w.phase = current
	w.cause = nil
	w.hasServed = true
	w.changed()
}

// noteError has the watch fail unless it connects again soon. API servers restart, and
// a new permission or CRD takes a moment to reach them all. No rule should notice that.
func (w *watch) noteError(cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	isNews := w.cause == nil || w.cause.Error() != cause.Error()
	w.cause = cause
	if w.phase == failing && isNews {
		w.reportFailure()
	}
	if w.grace != nil {
		return
	}
	var grace *time.Timer
	grace = time.AfterFunc(w.timing.grace, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		// The watch may have connected while this waited for the lock.
		if w.grace == grace {
			w.phase = failing
			w.reportFailure()
		}
	})
	w.grace = grace
}

// noteStopped leaves the objects, since requests in flight may still read them.
func (w *watch) noteStopped() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endGrace()
	w.metrics.objects.Sub(float64(len(w.objects)))
}

// reportFailure needs the lock to be held.
func (w *watch) reportFailure() {
	w.log.Error(w.cause, "Cannot watch objects that rules look up")
	w.changed()
}

// endGrace needs the lock to be held.
func (w *watch) endGrace() {
	if w.grace != nil {
		w.grace.Stop()
		w.grace = nil
	}
}
