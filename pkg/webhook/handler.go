// Package webhook serves a Mutator, such as an engine.Engine, to the Kubernetes
// API server as a mutating admission webhook.
//
// A review that cannot be answered gets an HTTP error, so that the
// registration's failurePolicy decides. Only a Result's Denial refuses a write.
package webhook

import (
	"context"
	"fmt"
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
	// ended. The request's raw objects point into a buffer that is used again
	// once the reply is written, so it must not keep them.
	Mutate(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error)
}

// Options configure a handler. The zero value logs and exports nothing.
type Options struct {
	// Logger hears of faults, failed rules and refused reviews, and at V(1) of
	// every review. It is told which object, but nothing of its contents.
	Logger logr.Logger
	// Metrics is where the request metrics are registered. Handlers that share
	// a registry share its metrics.
	Metrics prometheus.Registerer
}

// NewHandler returns a handler that answers AdmissionReviews of up to 32 MiB.
//
// Serve it over HTTP/1.1, which is what the API server speaks to a Service.
// Large reviews wait unread for their turn, and under HTTP/2 one that waits
// holds up the others on its connection.
func NewHandler(mutator Mutator, options Options) http.Handler {
	return &handler{
		mutator: mutator,
		log:     options.Logger,
		metrics: registerMetrics(options.Metrics),
		intake:  newIntake(),
	}
}

type handler struct {
	mutator Mutator
	log     logr.Logger
	metrics *metrics
	intake  *intake
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	outcome, refused := h.serve(w, r)
	if refused == nil {
		h.metrics.observeRequest(outcome, time.Since(start))
		return
	}
	h.metrics.observeRequest(refused.outcome(), time.Since(start))
	h.log.Info("Refused a review", "status", refused.status, "reason", refused.reason, "client", r.RemoteAddr)
	refused.send(w, r)
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) (outcome, *refusal) {
	timeout, refused := checkHeader(r)
	if refused != nil {
		return "", refused
	}
	// A server that is shutting down may cancel requests that deserve an answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), timeout)
	defer cancel()
	limitConnection(w, timeout)

	body := h.intake.newBody(r.ContentLength)
	defer body.release()
	if refused := body.read(ctx, r.Body); refused != nil {
		return "", refused
	}
	review, refused := decodeReview(body.data)
	if refused != nil {
		return "", refused
	}
	result, err := h.mutate(ctx, review.Request)
	if err != nil {
		if ctx.Err() != nil {
			return "", &refusal{status: http.StatusGatewayTimeout, reason: "the rules did not finish within the timeout"}
		}
		return "", malformed("the object is malformed", err)
	}
	h.metrics.observeResult(result)
	h.logResult(review.Request, result)
	if err := writeReply(w, review, result); err != nil {
		h.log.Error(err, "Could not send a reply", "uid", clip(string(review.Request.UID)))
		return outcomeTimeout, nil
	}
	return outcomeOf(result), nil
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

// limitConnection ends reads after timeout, and writes a little later so that
// the client can be told.
func limitConnection(w http.ResponseWriter, timeout time.Duration) {
	deadline := time.Now().Add(timeout)
	// A writer that has no deadlines leaves slow clients to its server.
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(deadline)
	_ = controller.SetWriteDeadline(deadline.Add(time.Second))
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

func (h *handler) logResult(request *admissionv1.AdmissionRequest, result engine.Result) {
	about := func() logr.Logger {
		return h.log.WithValues("uid", clip(string(request.UID)), "operation", request.Operation,
			"kind", clip(request.Kind.Kind), "namespace", clip(request.Namespace), "name", clip(request.Name))
	}
	if fault := result.Fault; fault != nil {
		about().Error(nil, "Changed nothing because of an internal fault", "fault", fault.Kind, "detail", fault.Detail)
	}
	for _, trace := range result.Trace {
		if trace.Outcome == engine.Failed {
			about().Info("A rule failed, and the caller was told why", "rule", trace.Rule)
		}
	}
	if h.log.V(1).Enabled() {
		about().V(1).Info("Answered a review", "outcome", outcomeOf(result), "rules", appliedRules(result))
	}
}

// clip cuts a name to the longest that is valid. The API server validates only after it has called us.
func clip(name string) string { return fmt.Sprintf("%.253s", name) }
