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
	// Logger hears of faults, failed rules and refused reviews, and at V(1) of
	// every review. It is told which object, but nothing of its contents. Lines
	// that repeat are left out and counted.
	Logger logr.Logger
	// Metrics is where the request metrics are registered. Handlers that share
	// a registry share its metrics.
	Metrics prometheus.Registerer
}

// NewHandler returns a handler that answers AdmissionReviews of up to 32 MiB.
//
// It bounds how many reviews are worked on at once, by their size. Up to 1,024
// others wait, and get a 503 as soon as it shows that they would start too late.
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
	if refused == nil {
		h.metrics.observeRequest(outcome, time.Since(start))
		return
	}
	h.metrics.observeRequest(refused.outcome(), time.Since(start))
	h.log.refusal(refused, r.RemoteAddr)
	refused.send(w, r)
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) (outcome, *refusal) {
	timeout, refused := checkHeader(r)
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
	review, result, refused := h.workInTurn(w, r, body, timing)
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

// workInTurn does the part of a review that needs seats. That does not include
// the reply, so a client that is slow to read it holds none.
func (h *handler) workInTurn(w http.ResponseWriter, r *http.Request, body *body, timing timing) (*review, engine.Result, *refusal) {
	finish, ok := h.queue.wait(flowOf(body.text, body.size), timing)
	if !ok {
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

	// A server that is shutting down may cancel requests that deserve an answer.
	ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), timing.deadline)
	defer cancel()
	result, err := h.mutate(ctx, review.Request)
	switch {
	case err == nil:
		return review, result, nil
	case ctx.Err() != nil:
		return nil, engine.Result{}, timedOut
	default:
		return nil, engine.Result{}, malformed("the object is malformed", err)
	}
}

// checkHeader returns how long the caller will wait for an answer.
func checkHeader(r *http.Request) (time.Duration, *refusal) {
	if r.Method != http.MethodPost {
		return 0, &refusal{status: http.StatusMethodNotAllowed, reason: "POST an AdmissionReview"}
	}
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return 0, &refusal{status: http.StatusUnsupportedMediaType, reason: "Content-Type must be application/json"}
	}
	if r.ContentLength > maxBody {
		return 0, tooLarge
	}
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
	// A writer that has no deadlines leaves slow clients to its server.
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(readBy)
	_ = controller.SetWriteDeadline(writeBy.Add(time.Second))
}

// mutate admits the object unchanged if the Mutator panics. An engine.Engine
// recovers by itself, since only it knows whether a rule insists on running.
func (h *handler) mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (result engine.Result, err error) {
	defer func() {
		if recover() != nil {
			// The stack says where. The panic's value might quote the object.
			result.Fault = &engine.Fault{Kind: engine.FaultPanic, Detail: string(debug.Stack())}
			result.Warnings = []string{"kubegraft: internal error, so the object is unchanged; see the webhook's log"}
		}
	}()
	return h.mutator.Mutate(ctx, request)
}
