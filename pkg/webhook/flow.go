package webhook

import (
	"errors"
	"math/bits"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// flow identifies reviews that are alike: they meet the same rules, and are
// about as large. The queue expects them to take about as long, and does not let
// a slow or crowded flow hold up the others. Flows and seats mean here what they
// mean in the API server's own priority and fairness.
type flow struct {
	kind, namespace string
	// maxSize is the reviews' size in bytes, rounded up to a power of two.
	maxSize int
}

// flowOf returns the flow of a review of the given size, from the start of its
// text. The API server writes the kind and the namespace before the object.
func flowOf(start []byte, size int) flow {
	var heading struct {
		Request struct {
			Kind struct {
				Kind string `json:"kind"`
			} `json:"kind"`
			Namespace string       `json:"namespace"`
			Object    stopDecoding `json:"object"`
		} `json:"request"`
	}
	// Decoding ends with an error at the object, and keeps what came before. If
	// the review is malformed, that is reported once all of it has been read.
	_ = json.Unmarshal(start, &heading)
	return flow{
		kind:      heading.Request.Kind.Kind,
		namespace: heading.Request.Namespace,
		maxSize:   roundUpToPowerOfTwo(size),
	}
}

func roundUpToPowerOfTwo(n int) int {
	return 1 << bits.Len(uint(max(n, 1)-1))
}

// stopDecoding is a field at which the decoder stops.
type stopDecoding struct{}

var errStopDecoding = errors.New("the rest is not needed")

func (*stopDecoding) UnmarshalJSONFrom(*jsontext.Decoder) error { return errStopDecoding }

// totalSeats is the capacity that the running reviews share: the larger a review,
// the more seats it takes. This bounds their memory, which is many times their
// size, and how far they slow each other down. It is well above the number of
// cores, so that a few reviews that wait for a lookup, or whose rules stall, hold
// up nothing.
const totalSeats = 64

// seats returns how many seats each of the flow's reviews takes.
func (f flow) seats() int {
	switch {
	case f.maxSize <= 4<<10:
		return 1
	case f.maxSize <= 16<<10:
		return 2
	case f.maxSize <= 64<<10:
		return 4
	case f.maxSize <= 256<<10:
		return 8
	case f.maxSize <= 1<<20:
		return 16
	default:
		// One of these can take hundreds of megabytes. With over a third of the
		// seats, it leaves too few for a second.
		return totalSeats/3 + 1
	}
}

// waitsUnread reports whether the flow's reviews are too large to be read before
// they join the queue. Such a review is read to its end only once it has seats.
func (f flow) waitsUnread() bool { return f.maxSize > smallBody }

// concurrency returns the most reviews of the flow that run at once.
func (f flow) concurrency() int {
	return totalSeats / 2 / f.seats()
}

// concurrencyAcrossFlows returns the most reviews of the flow's size that run at
// once, if each belongs to a different flow.
func (f flow) concurrencyAcrossFlows() int {
	return totalSeats/f.seats() - 1
}
