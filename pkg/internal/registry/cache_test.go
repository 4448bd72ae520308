package registry

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestATagIsKeptBrieflyAndItsContentForLong(t *testing.T) {
	f := start(t, withTokens)
	testenv.Must(t, f.ask(tagged, engine.ImageLabels).Err)
	before := len(f.registry.Requests())
	f.skip(tagLifetime)
	testenv.Must(t, f.ask(tagged, engine.ImageLabels).Err)
	if since := f.registry.Requests()[before:]; len(since) != 1 || since[0].Method != http.MethodHead {
		t.Errorf("a tag that has not moved cost %v", since)
	}

	moved := f.registry.Push(tagged, testregistry.Image{})
	f.wantDigest(tagged, f.digest)
	f.skip(tagLifetime)
	f.wantDigest(tagged, moved)

	f.registry.Stop()
	f.skip(tagLifetime)
	wantError(t, f.ask(tagged, engine.ImageDigest), "the connection to "+f.registry.Host+" failed")
	testenv.Must(t, f.ask(repository+"@"+f.digest, engine.ImageLabels).Err)
}

func TestAFailureIsKeptBriefly(t *testing.T) {
	f := start(t, testregistry.Options{})
	wantError(t, f.ask("new:1", engine.ImageDigest), "no such image")
	pushed := f.registry.Push("new:1", web)
	wantError(t, f.ask("new:1", engine.ImageDigest), "no such image")
	f.skip(failureLifetime)
	f.wantDigest("new:1", pushed)
}

func TestCallersShareAFlightThatOutlivesTheFirst(t *testing.T) {
	f := start(t, withTokens)
	resume := f.registry.Hang()
	ctx, cancel := context.WithCancel(t.Context())
	first := make(chan engine.ImageAnswer)
	go func() { first <- f.askUntil(ctx, tagged, engine.ImageDigest) }()
	f.awaitRequests(http.MethodGet, 1)

	var others sync.WaitGroup
	for range 50 {
		others.Go(func() { f.wantDigest(tagged, f.digest) })
	}
	cancel()
	wantError(t, <-first, "in time")
	resume()
	others.Wait()
	if requests := f.registry.Requests(); len(requests) != 4 {
		t.Errorf("got %v, want a challenge, a token, a tag and a manifest", requests)
	}
}

func (f *fixture) awaitRequests(method string, want int) {
	f.t.Helper()
	testenv.Eventually(f.t, func() error {
		if got := f.count(method, "/"); got < want {
			return fmt.Errorf("got %d requests, want %d", got, want)
		}
		return nil
	})
}

func TestQueriesRunInParallelUpToALimitForEachHost(t *testing.T) {
	other := testregistry.Start(t, testregistry.Options{})
	other.Push(tagged, web)
	f := start(t, testregistry.Options{}, other)
	var queries []engine.ImageQuery
	for i := range 3 * maxCalls {
		name := repository + ":" + strconv.Itoa(i)
		f.registry.Push(name, web)
		queries = append(queries, engine.ImageQuery{Reference: f.registry.Host + "/" + name})
	}
	resumed := make(chan struct{})
	var inProgress atomic.Int32
	f.registry.Intercept(func(w http.ResponseWriter, r *http.Request, normal http.Handler) {
		if r.Method == http.MethodHead {
			if n := inProgress.Add(1); n > maxCalls {
				t.Errorf("%d calls are in progress", n)
			}
			<-resumed
			inProgress.Add(-1)
		}
		normal.ServeHTTP(w, r)
	})
	answers := make(chan []engine.ImageAnswer)
	go func() { answers <- f.Ask(t.Context(), queries) }()
	f.awaitRequests(http.MethodHead, maxCalls)

	if answer := f.Ask(t.Context(), []engine.ImageQuery{{Reference: other.Host + "/" + tagged}})[0]; answer.Err != nil {
		t.Error(answer.Err)
	}
	close(resumed)
	for _, answer := range <-answers {
		if answer.Digest != f.digest {
			t.Errorf("got %+v", answer)
		}
	}
}

func TestARegistryThatHangsHoldsUpOnlyTheFirstQueryForLong(t *testing.T) {
	f := start(t, testregistry.Options{})
	f.timing.flightTimeout = time.Hour
	second := f.registry.Push("second:1", web)
	resume := f.registry.Hang()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	wantError(t, f.askUntil(ctx, tagged, engine.ImageDigest), "in time")

	// This one has no deadline, so it would otherwise wait as long as the flight.
	wantError(t, f.ask("second:1", engine.ImageDigest), "in time")

	resume()
	testenv.Eventually(t, func() error { return f.ask(tagged, engine.ImageDigest).Err })
	f.wantDigest("second:1", second)
}

func TestAFlightEndsEvenIfItsCallerHasNoDeadline(t *testing.T) {
	f := start(t, testregistry.Options{})
	f.timing.flightTimeout = 100 * time.Millisecond
	f.registry.Hang()
	wantError(t, f.ask(tagged, engine.ImageDigest), "in time")
}

func TestACacheIsBoundedInEntriesAndInBytes(t *testing.T) {
	const maxBytes = 4 << 20
	for _, size := range []int{0, 100_000, 2 * maxBytes} {
		c := newCache[string](&timing{now: time.Now, flightTimeout: time.Minute}, maxBytes)
		from := newHost("registry.example")
		// With no lifetime, each key's second entry replaces its first.
		for i := range 4 * maxEntries {
			_, err := c.get(t.Context(), from, strconv.Itoa(i/2), func(context.Context) (fetched[string], error) {
				return fetched[string]{bytes: size}, nil
			})
			testenv.Must(t, err)
		}
		entries := c.entries.Len()
		if entries > maxEntries || entries*size > maxBytes || c.bytes > entries*(size+entryOverhead+10) {
			t.Errorf("values of %d bytes: got %d entries, counted as %d bytes", size, entries, c.bytes)
		}
	}
}

func TestAFlightThatCannotRunIsAnError(t *testing.T) {
	c := newCache[string](&timing{now: time.Now, flightTimeout: time.Minute}, 1<<20)
	from := newHost("registry.example")
	panics := func(context.Context) (fetched[string], error) { panic("private") }
	_, err := c.get(t.Context(), from, "key", panics)
	wantError(t, engine.ImageAnswer{Err: err}, "internal error")

	testenv.Must(t, from.flights.Acquire(t.Context(), maxFlights))
	_, err = c.get(t.Context(), from, "key", panics)
	wantError(t, engine.ImageAnswer{Err: err}, "too many queries")
}
