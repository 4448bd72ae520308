package registry

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/distribution/reference"
	"golang.org/x/sync/semaphore"
)

// Each host has limits of its own, so that a slow one holds up no other.
const (
	maxCalls = 16
	// maxFlights bounds the work that goes on after those who asked for it have given up.
	maxFlights = 1024
	// patience is how long a query waits for an unresponsive registry to show that it is back.
	patience = 500 * time.Millisecond
)

// host is one that is listed.
type host struct {
	// address is where its API is served.
	address        string
	calls, flights *semaphore.Weighted
	// unresponsive is set if a query has waited in vain, and the registry has not answered since.
	unresponsive atomic.Bool
	answers      atomic.Uint64
}

func newHost(name string) *host {
	address := name
	if name == dockerHub {
		address = "registry-1.docker.io"
	}
	return &host{address: address, calls: semaphore.NewWeighted(maxCalls), flights: semaphore.NewWeighted(maxFlights)}
}

func (h *host) noteAnswer() {
	h.answers.Add(1)
	h.unresponsive.Store(false)
}

// startWaiting returns the context for one query, and the function to call with its error.
//
// Remembering failures is not enough for a registry that hangs, since each new image
// would still hold up a write for as long as it can wait. So once one query has waited
// in vain, the others give up early. Their calls go on, and the first answer ends that.
func (h *host) startWaiting(ctx context.Context) (context.Context, func(error)) {
	ctx, cancel := context.WithCancel(ctx)
	start, answersAtStart := time.Now(), h.answers.Load()
	stopTimer := func() bool { return false }
	if h.unresponsive.Load() {
		stopTimer = time.AfterFunc(patience, func() {
			if h.unresponsive.Load() {
				cancel()
			}
		}).Stop
	}
	return ctx, func(err error) {
		// A caller that hung up, or that had hardly any time left, says nothing about the registry.
		wasCancelled := errors.Is(ctx.Err(), context.Canceled)
		waitedInVain := errors.Is(err, errSlow) && !wasCancelled && time.Since(start) >= patience
		if waitedInVain && h.answers.Load() == answersAtStart {
			h.unresponsive.Store(true)
		}
		stopTimer()
		cancel()
	}
}

var hostPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?:" + reference.DomainRegexp.String() + ")$")
})

// parseHost returns the canonical name of a HOST or HOST:PORT.
func parseHost(text string) (name string, valid bool) {
	const maxLength = 253 + len(":65535")
	if len(text) > maxLength || !hostPattern().MatchString(text) {
		return "", false
	}
	if port := (&url.URL{Host: text}).Port(); port != "" {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return "", false
		}
	}
	return canonicalHost(text), true
}

// isLoopback goes by the name alone. Whoever answers for any other name could point it elsewhere.
func isLoopback(target *url.URL) bool {
	address, err := netip.ParseAddr(target.Hostname())
	return target.Hostname() == "localhost" || (err == nil && address.IsLoopback())
}
