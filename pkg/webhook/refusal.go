package webhook

import (
	"io"
	"net/http"
	"strconv"
	"time"
)

// A refused client may go on sending up to lingerBytes, as long as each
// lingerStep of them comes within linger.
const (
	linger      = 2 * time.Second
	lingerStep  = 1 << 20
	lingerBytes = 4 * maxBody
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
	// The caller of a review that is shed would only connect again, and a
	// handshake costs as much CPU as a typical review. But to keep a connection,
	// net/http waits for the rest of a large review before it sends the answer.
	wasRead := r.ContentLength >= 0 && r.ContentLength <= smallBody
	if f != tooBusy || !wasRead {
		header.Set("Connection", "close")
	}
	if f.status == http.StatusMethodNotAllowed {
		header.Set("Allow", http.MethodPost)
	}
	lingerOn(w)
	w.WriteHeader(f.status)
	// If any of this fails, there is nobody left to tell.
	_, _ = io.WriteString(w, message)
	_ = http.NewResponseController(w).Flush()
	for range lingerBytes / lingerStep {
		if _, err := io.CopyN(io.Discard, r.Body, lingerStep); err != nil {
			return
		}
		lingerOn(w)
	}
}

func lingerOn(w http.ResponseWriter) {
	until := time.Now().Add(linger)
	limitConnection(w, until, until)
}
