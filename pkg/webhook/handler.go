// Package webhook serves a Mutator, such as an engine.Engine, to the Kubernetes
// API server as a mutating admission webhook.
//
// A review that cannot be answered gets an HTTP error, so that the
// registration's failurePolicy decides. Only a Result's Denial refuses a write.
package webhook

import (
	"context"
	"mime"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// The API server's default and greatest timeoutSeconds.
const (
	defaultTimeout = 10 * time.Second
	maxTimeout     = 30 * time.Second
)

// Mutator decides what becomes of a request.
type Mutator interface {
	// Mutate returns an error if the request is malformed or the context has
	// ended. The context's deadline is when the caller gives up, and at least a
	// quarter of the caller's timeout is left when work on a review starts.
	//
	// The request's raw objects point into a buffer that is used again once the
	// reply is written, so Mutate must not keep them.
	Mutate(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error)
}

// Options configure a handler. The zero value logs and exports nothing.
type Options struct {
	// Logger is told of faults, failed rules and refused reviews, and at V(1) of
	// every review. A line names the object, but has nothing of its contents. Lines
	// that repeat are left out and counted.
	Logger logr.Logger
	// Metrics is where the request metrics are registered. Handlers that share
	// a registry share its metrics.
	Metrics prometheus.Registerer
}

// NewHandler returns a handler that answers AdmissionReviews of up to 32 MiB.
//
// It bounds how many reviews are worked on at once, by their size. Up to 1,024
// others wait, and get a 503 as soon as it is clear that they would start too late.
// A review that is still arriving holds 64 KiB outside those bounds, so
// the server should limit its connections.
//
// Serve it over HTTP/1.1, which is what the API server speaks to a Service.
// Large reviews wait unread for their turn, and under HTTP/2 one that waits
// holds up the others on its connection.
func NewHandler(mutator Mutator, options Options) http.Handler {
	return &handler{
		mutator: mutator,
		log:     newReviewLog(options.Logger),
		metrics: registerMetrics(options.Metrics),
		queue:   newQueue(),
	}
}

type handler struct {
	mutator Mutator
	log     *reviewLog
	metrics *metrics
	queue   *queue
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	outcome, refused := h.serve(w, r)
	if refused != nil {
		h.metrics.observeRequest(refused.outcome(), time.Since(start))
		h.log.refusal(refused, r.RemoteAddr)
		refused.send(w, r)
		return
	}
	h.metrics.observeRequest(outcome, time.Since(start))
}

// serve answers a review and returns how that went. If it returns a refusal
// instead, nothing has been written, and the caller sends the refusal.
func (h *handler) serve(w http.ResponseWriter, r *http.Request) (outcome, *refusal) {
	if refused := checkHeader(r); refused != nil {
		return "", refused
	}
	timeout, refused := callerTimeout(r)
	if refused != nil {
		return "", refused
	}
	timing := newTiming(time.Now(), timeout)
	limitConnection(w, timing.startBy, timing.deadline)

	buffer := smallBuffers.Get().(*smallBuffer)
	defer smallBuffers.Put(buffer)
	body := newBody(buffer, r.ContentLength)
	if refused := body.readUpTo(smallBody, r.Body); refused != nil {
		return "", refused
	}
	review, result, refused := h.queueAndMutate(w, r, body, timing)
	if refused != nil {
		return "", refused
	}
	h.metrics.observeResult(result)
	h.log.result(review.Request, result)
	if err := writeReply(w, review, result); err != nil {
		h.log.lostReply(review.Request, err)
		return outcomeTimeout, nil
	}
	return outcomeOf(result), nil
}

// queueAndMutate waits for seats, and holds them while it reads the rest of the
// review and mutates the object. The reply is written after they are given back,
// so that a client that is slow to read it holds none.
func (h *handler) queueAndMutate(w http.ResponseWriter, r *http.Request, body *body, timing timing) (*review, engine.Result, *refusal) {
	finish, verdict := h.queue.wait(flowOf(body.text, body.size), timing)
	if verdict == verdictShed {
		return nil, engine.Result{}, tooBusy
	}
	defer finish()

	rest := impatientReader{body: r.Body, writer: w, deadline: timing.startBy}
	if refused := body.readUpTo(maxBody, rest); refused != nil {
		return nil, engine.Result{}, refused
	}
	// Even with seats, a busy machine or a slow client can have used up the time.
	if time.Now().After(timing.startBy) {
		return nil, engine.Result{}, tooBusy
	}
	review, refused := decodeReview(body.text)
	if refused != nil {
		return nil, engine.Result{}, refused
	}

	// An HTTP server that is shutting down may cancel a request's context while the
	// caller still waits for the answer. So only the caller's deadline ends the work.
	ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), timing.deadline)
	defer cancel()
	result, err := h.mutate(jsontree.HandOver(ctx, review.object), review.Request)
	switch {
	case err == nil:
		return review, result, nil
	case ctx.Err() != nil:
		return nil, engine.Result{}, timedOut
	default:
		return nil, engine.Result{}, malformed("the object is malformed", err)
	}
}

// checkHeader refuses a request that its header shows not to be a review that we can read.
func checkHeader(r *http.Request) *refusal {
	if r.Method != http.MethodPost {
		return &refusal{status: http.StatusMethodNotAllowed, reason: "POST an AdmissionReview"}
	}
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return &refusal{status: http.StatusUnsupportedMediaType, reason: "Content-Type must be application/json"}
	}
	if r.ContentLength > maxBody {
		return tooLarge
	}
	return nil
}

// callerTimeout returns how long the caller will wait for an answer. The API
// server puts that in the URL, as in /mutate?timeout=10s.
func callerTimeout(r *http.Request) (time.Duration, *refusal) {
	text := r.URL.Query().Get("timeout")
	if text == "" {
		return defaultTimeout, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, malformed("timeout must be a positive duration, such as 10s", nil)
	}
	return min(timeout, maxTimeout), nil
}

// limitConnection ends reads at readBy. It ends writes a little after writeBy,
// so that the client can be told of a timeout.
func limitConnection(w http.ResponseWriter, readBy, writeBy time.Time) {
	// These fail if the writer does not support deadlines. It is then up to the
	// HTTP server to cut off a slow client.
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(readBy)
	_ = controller.SetWriteDeadline(writeBy.Add(time.Second))
}

// mutate admits the object unchanged if the Mutator panics. An engine.Engine
// recovers by itself, since only it knows whether the rule that panicked must
// deny the write when it fails.
func (h *handler) mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (result engine.Result, err error) {
	defer func() {
		if recover() != nil {
			// Only the stack is kept. The panic's value might quote the object, and
			// Detail goes to the log.
			result.Fault = &engine.Fault{Kind: engine.FaultPanic, Detail: string(debug.Stack())}
			result.Warnings = []string{"kubegraft: internal error, so the object is unchanged; see the webhook's log"}
		}
	}()
	return h.mutator.Mutate(ctx, request)
}
