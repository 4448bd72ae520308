package webhook

import (
	"io"
	"net/http"
	"strconv"
	"time"
)

// After a refusal, up to lingerBytes of the request are read and discarded, as
// long as the client sends each lingerStep bytes within lingerTimeout.
const (
	lingerTimeout = 2 * time.Second
	lingerStep    = 1 << 20
	lingerBytes   = 4 * maxBody
)

// refusal is an HTTP error in place of a review's answer.
type refusal struct {
	status int
	// reason is fixed text, and so is safe to log.
	reason string
	// cause may quote the request, so only the caller sees it.
	cause error
}

var (
	tooLarge = &refusal{status: http.StatusRequestEntityTooLarge, reason: "the review is larger than the limit of 32 MiB"}
	tooBusy  = &refusal{status: http.StatusServiceUnavailable, reason: "too busy to answer within the timeout"}
	timedOut = &refusal{status: http.StatusGatewayTimeout, reason: "the rules did not finish within the timeout"}
)

func malformed(reason string, cause error) *refusal {
	return &refusal{status: http.StatusBadRequest, reason: reason, cause: cause}
}

func (f *refusal) outcome() outcome {
	switch f.status {
	case http.StatusServiceUnavailable:
		return outcomeShed
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return outcomeTimeout
	default:
		return outcomeInvalid
	}
}

// send answers at once, and then discards what the client is still sending. To
// close on unread data would reset the connection and lose the message.
func (f *refusal) send(w http.ResponseWriter, r *http.Request) {
	message := "kubegraft: " + f.reason
	if f.cause != nil {
		message += ": " + f.cause.Error()
	}
	message += "\n"

	header := w.Header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Length", strconv.Itoa(len(message)))
	if !f.keepsConnection(r) {
		header.Set("Connection", "close")
	}
	if f.status == http.StatusMethodNotAllowed {
		header.Set("Allow", http.MethodPost)
	}
	extendDeadlines(w)
	w.WriteHeader(f.status)
	// If any of this fails, there is nobody left to tell.
	_, _ = io.WriteString(w, message)
	_ = http.NewResponseController(w).Flush()
	discardBody(w, r)
}

// keepsConnection reports whether the connection stays open after the refusal.
//
// It does for a review that is shed, whose caller would only connect again: a
// handshake costs as much CPU as a typical review. That needs the review to have
// been read already, since on a connection that it keeps, net/http waits for the
// rest of the request before it sends the answer.
func (f *refusal) keepsConnection(r *http.Request) bool {
	wasRead := r.ContentLength >= 0 && r.ContentLength <= smallBody
	return f == tooBusy && wasRead
}

func discardBody(w http.ResponseWriter, r *http.Request) {
	for range lingerBytes / lingerStep {
		if _, err := io.CopyN(io.Discard, r.Body, lingerStep); err != nil {
			return
		}
		extendDeadlines(w)
	}
}

func extendDeadlines(w http.ResponseWriter) {
	until := time.Now().Add(lingerTimeout)
	limitConnection(w, until, until)
}
