package webhook

import (
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/utils/lru"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// A controller retries without end, and an overloaded server sheds hundreds of
// reviews a second. So each topic gets logBurst lines, and then one every logInterval.
const (
	logBurst    = 10
	logInterval = 10 * time.Second
)

// reviewLog writes the handler's log, which names objects but never holds their contents.
type reviewLog struct {
	logger logr.Logger

	mu sync.Mutex
	// allowances maps a topic to its *allowance.
	allowances *lru.Cache
}

// topic is a kind of line. Each has an allowance of its own, so that a rule
// that keeps failing does not hide the first failure of another.
type topic struct {
	message string
	// subject is a rule's name, a kind of fault or a reason to refuse. It never
	// comes from the request, or a client could create any number of topics.
	subject string
}

// allowance limits the lines on one topic.
type allowance struct {
	limiter *rate.Limiter
	// omitted counts the lines that were left out since the last one.
	omitted int
}

func newReviewLog(logger logr.Logger) *reviewLog {
	return &reviewLog{logger: logger, allowances: lru.New(maxRuleLabels)}
}

func (l *reviewLog) result(request *admissionv1.AdmissionRequest, result engine.Result) {
	if fault := result.Fault; fault != nil {
		const message = "Recovered from an internal fault"
		logger, allowed := l.spendAllowance(topic{message: message, subject: string(fault.Kind)})
		if allowed {
			withObject(logger, request, result).Error(nil, message, "fault", fault.Kind, "detail", fault.Detail)
		}
	}
	for _, trace := range result.Trace {
		if trace.Outcome != engine.Failed {
			continue
		}
		const message = "A rule failed"
		logger, allowed := l.spendAllowance(topic{message: message, subject: trace.Rule})
		if allowed {
			// The trace's Reason may quote the object, so its Cause is logged instead.
			withObject(logger, request, result).Info(message, "rule", trace.Rule, "cause", trace.Cause)
		}
	}
	if debug := l.logger.V(1); debug.Enabled() {
		withObject(debug, request, result).Info("Answered a review", "outcome", outcomeOf(result), "rules", appliedRules(result))
	}
}

func (l *reviewLog) refusal(refused *refusal, client string) {
	const message = "Refused a review"
	logger, allowed := l.spendAllowance(topic{message: message, subject: refused.reason})
	if allowed {
		logger.Info(message, "status", refused.status, "reason", refused.reason, "client", client)
	}
}

func (l *reviewLog) lostReply(request *admissionv1.AdmissionRequest, err error) {
	const message = "Could not send a reply"
	logger, allowed := l.spendAllowance(topic{message: message})
	if allowed {
		logger.Error(err, message, "uid", clip(string(request.UID)))
	}
}

// spendAllowance counts a line on the topic, and reports whether it may be
// written. The logger that it returns says how many were left out before it.
func (l *reviewLog) spendAllowance(t topic) (logr.Logger, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.allowanceFor(t)
	allowed := a.limiter.Allow()
	if !allowed {
		a.omitted++
		return logr.Discard(), false
	}
	logger := l.logger
	if a.omitted > 0 {
		logger = logger.WithValues("omitted", a.omitted)
		a.omitted = 0
	}
	return logger, true
}

// allowanceFor returns a topic's allowance, which it creates on first use. The caller holds mu.
func (l *reviewLog) allowanceFor(t topic) *allowance {
	if known, ok := l.allowances.Get(t); ok {
		return known.(*allowance)
	}
	a := &allowance{limiter: rate.NewLimiter(rate.Every(logInterval), logBurst)}
	l.allowances.Add(t, a)
	return a
}

// withObject returns a logger that names the request's object.
func withObject(logger logr.Logger, request *admissionv1.AdmissionRequest, result engine.Result) logr.Logger {
	logger = logger.WithValues("uid", clip(string(request.UID)), "operation", request.Operation,
		"kind", clip(request.Kind.Kind), "namespace", clip(request.Namespace))
	// A controller's Pod gets its name only after admission.
	if request.Name == "" && result.GenerateName != "" {
		return logger.WithValues("generateName", clip(result.GenerateName))
	}
	return logger.WithValues("name", clip(request.Name))
}

// clip cuts a name to the longest that is valid. The API server validates names
// only after it has called us, so one could otherwise put megabytes in the log.
func clip(name string) string { return fmt.Sprintf("%.253s", name) }
