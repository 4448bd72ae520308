package webhook

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxBody leaves room for the largest legal review: two objects whose every
	// byte the API server has escaped to six.
	maxBody = 32 << 20
	// smallBody is how much of a review is read before it joins the queue. Most
	// reviews fit, so a client that stalls while sending one holds no seats.
	smallBody = 64 << 10
	// maxPause is how long a client may send nothing while it does hold seats.
	maxPause = 2 * time.Second
)

// smallBuffer holds the start of a review, with the byte that readUpTo keeps spare.
type smallBuffer [smallBody + 1]byte

// smallBuffers lets reviews reuse their buffers. With a new one for each, garbage
// collection would add a quarter to the CPU of a review that needs no patch.
var smallBuffers = sync.Pool{New: func() any { return new(smallBuffer) }}

// body is as much of a review's text as has been read.
type body struct {
	text []byte
	// size is the length of the whole text. If the client sent no Content-Length,
	// it is maxBody until the text has been read to its end.
	size int
	// complete is set once the text has been read to its end.
	complete bool
}

// newBody returns an empty body for a request with the given Content-Length.
func newBody(buffer *smallBuffer, length int64) *body {
	if length <= 0 {
		length = maxBody
	}
	return &body{text: buffer[:0], size: int(length)}
}

// readUpTo reads to the end of the text, or until it has more than limit bytes.
func (b *body) readUpTo(limit int, from io.Reader) *refusal {
	if b.complete {
		return nil
	}
	// Reading one byte more than the limit shows whether the text ends there or goes on.
	room := min(limit, b.size) + 1
	b.text = slices.Grow(b.text, room-len(b.text))
	for len(b.text) < room && !b.complete {
		n, err := from.Read(b.text[len(b.text):room])
		b.text = b.text[:len(b.text)+n]
		if errors.Is(err, io.EOF) {
			b.complete = true
		} else if err != nil {
			return unreadable(err)
		}
	}
	if len(b.text) > b.size {
		return tooLarge
	}
	if b.complete {
		b.size = len(b.text)
	}
	return nil
}

func unreadable(err error) *refusal {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &refusal{status: http.StatusRequestTimeout, reason: "the review did not arrive in time"}
	}
	return malformed("the review was cut short", err)
}

// impatientReader reads a request's body until a deadline, or until the client
// pauses for maxPause.
type impatientReader struct {
	body     io.Reader
	writer   http.ResponseWriter
	deadline time.Time
}

func (r impatientReader) Read(into []byte) (int, error) {
	patience := min(maxPause, time.Until(r.deadline))
	// This fails if the writer does not support deadlines. It is then up to the
	// HTTP server to cut off a slow client.
	_ = http.NewResponseController(r.writer).SetReadDeadline(time.Now().Add(patience))
	return r.body.Read(into)
}
