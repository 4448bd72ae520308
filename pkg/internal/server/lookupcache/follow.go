package lookupcache

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	kubewatch "k8s.io/apimachinery/pkg/watch"
)

// timing is a value so that tests need not wait as long.
type timing struct {
	// grace is how long errors may last before a watch counts as failing.
	grace time.Duration
	// stall is how long the API server may be silent when it owes an answer.
	stall time.Duration
	// renew is how long one watch request lasts. It is short, because only a new request
	// shows that a silent connection still works, and that the permission still holds.
	renew time.Duration
	// shortest is how long a watch request must last to count as one that worked.
	shortest time.Duration
	retry    wait.Backoff
}

var usualTiming = timing{
	grace:    2 * time.Second,
	stall:    10 * time.Second,
	renew:    30 * time.Second,
	shortest: time.Second,
	retry:    wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.2, Cap: 10 * time.Second, Steps: math.MaxInt},
}

// follower keeps a watch current. client-go's Reflector would do that too, but it holds whole pages
// of decoded objects, and retries some errors for ever without telling that its store has gone stale.
type follower struct {
	watch  *watch
	pruner pruner
	// resourceVersion is where to watch from. It is empty if the objects have to be listed first.
	resourceVersion string
	retry           wait.Backoff
}

// run lists and watches until ctx ends.
func (w *watch) run(ctx context.Context) {
	w.metrics.watches.Inc()
	defer w.metrics.watches.Dec()
	defer w.noteStopped()
	f := &follower{watch: w, pruner: pruner{selection: &w.selection}, retry: w.timing.retry}
	for {
		err := f.follow(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			continue
		}
		w.noteError(err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(f.retry.Step()):
		}
	}
}

// follow lists the objects if it must, and then makes one watch request. Its error is fit to be shown.
func (f *follower) follow(ctx context.Context) error {
	if f.resourceVersion == "" {
		if err := f.list(ctx); err != nil {
			return causeOf(err, "list", f.watch.source)
		}
	}
	if err := f.watchOnce(ctx); err != nil {
		return causeOf(err, "watch", f.watch.source)
	}
	return nil
}

func (f *follower) watchOnce(ctx context.Context) error {
	timing := f.watch.timing
	ctx, limit := withTimeLimit(ctx, timing.stall)
	defer limit.release()
	body, err := f.watch.requestAll(f.watch.client, metadataOfOne).
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", f.resourceVersion).
		Param("timeoutSeconds", strconv.Itoa(int(timing.renew.Seconds()))).
		Stream(ctx)
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		f.resourceVersion = ""
	}
	if err != nil {
		return limit.explain(err)
	}
	defer body.Close()
	f.watch.noteConnected()

	opened := time.Now()
	limit.reset(timing.renew + timing.stall)
	err = f.readEvents(body)
	if time.Since(opened) >= timing.shortest {
		f.retry = timing.retry
	} else if err == nil {
		// Something that closes every watch at once would otherwise pass for a quiet cluster.
		err = errClosed
	}
	if err != nil {
		f.resourceVersion = ""
	}
	return limit.explain(err)
}

func (f *follower) readEvents(body io.Reader) error {
	decoder := jsontext.NewDecoder(body, lenient)
	for {
		var event struct {
			Type   kubewatch.EventType `json:"type"`
			Object jsontext.Value      `json:"object"`
		}
		err := json.UnmarshalDecode(decoder, &event)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := f.apply(event.Type, event.Object); err != nil {
			return err
		}
	}
}

func (f *follower) apply(event kubewatch.EventType, object []byte) error {
	if event == kubewatch.Error {
		var status metav1.Status
		if err := json.Unmarshal(object, &status); err != nil {
			return err
		}
		return &apierrors.StatusError{ErrStatus: status}
	}
	id, err := identityOf(object)
	if err != nil {
		return err
	}
	switch event {
	case kubewatch.Added, kubewatch.Modified:
		pruned, err := f.pruner.prune(object)
		if err != nil {
			return err
		}
		f.watch.put(id.objectName, pruned)
	case kubewatch.Deleted:
		f.watch.put(id.objectName, nil)
	}
	f.resourceVersion = id.ResourceVersion
	return nil
}
