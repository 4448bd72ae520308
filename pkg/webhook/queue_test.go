package webhook

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// These tests run on synctest's clock, which moves only while everything waits.

// answer is a reply's status, and how long the caller waited for it.
type answer struct {
	status int
	after  time.Duration
}

// newRequest takes a negative length to mean a chunked body.
func newRequest(body io.Reader, length int) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "/", body)
	request.Header.Set("Content-Type", "application/json")
	request.ContentLength = int64(length)
	return request
}

func serveInBackground(handler http.Handler, request *http.Request) <-chan answer {
	answered := make(chan answer, 1)
	go func() {
		began := time.Now()
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)
		answered <- answer{recorder.Code, time.Since(began)}
	}()
	return answered
}

// send serves a request whose body is text, after which it stalls if it announced more.
func send(t *testing.T, handler http.Handler, text string, length int) <-chan answer {
	var body io.Reader = strings.NewReader(text)
	if length > len(text) {
		silence, end := io.Pipe()
		t.Cleanup(func() { _ = end.Close() })
		body = io.MultiReader(body, silence)
	}
	return serveInBackground(handler, newRequest(body, length))
}

func wantAnswerAtOnce(t *testing.T, handler http.Handler, text string) {
	t.Helper()
	if got := <-send(t, handler, text, len(text)); got != (answer{status: http.StatusOK}) {
		t.Errorf("a review of %d bytes got HTTP %d after %v", len(text), got.status, got.after)
	}
}

// burst is some reviews that were sent at once.
type burst []<-chan answer

func sendBurst(t *testing.T, handler http.Handler, copies int, text string) burst {
	var b burst
	for range copies {
		b = append(b, send(t, handler, text, len(text)))
	}
	synctest.Wait()
	return b
}

// await returns how many were answered, and how long the last that was shed waited.
func (b burst) await(t *testing.T) (answered int, lastShed time.Duration) {
	t.Helper()
	for _, reply := range b {
		switch got := <-reply; got.status {
		case http.StatusOK:
			answered++
		case http.StatusServiceUnavailable:
			lastShed = max(lastShed, got.after)
		default:
			t.Errorf("HTTP %d after %v, want an answer or a 503", got.status, got.after)
		}
	}
	return answered, lastShed
}

// reviewIn returns a review of about the given size.
func reviewIn(namespace string, size int) string {
	return edited(reviewOfSize(size), `"operation"`, `"namespace":"`+namespace+`","operation"`)
}

// worker is a Mutator that takes a set time over each review, unless that has the name "cheap".
type worker struct {
	takes time.Duration

	mu            sync.Mutex
	working, peak int
}

func cheap(review string) string { return edited(review, `"operation"`, `"name":"cheap","operation"`) }

func (w *worker) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	if request.Name == "cheap" {
		return patched, nil
	}
	w.count(+1)
	defer w.count(-1)
	select {
	case <-time.After(w.takes):
		return patched, nil
	case <-ctx.Done():
		return engine.Result{}, ctx.Err()
	}
}

func (w *worker) count(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.working += change
	w.peak = max(w.peak, w.working)
}

func TestWorkIsBoundedForEverySize(t *testing.T) {
	tests := []struct{ size, inOneNamespace, inMany int }{
		{1 << 10, 32, 63},
		{12 << 10, 16, 31},
		{60 << 10, 8, 15},
		{200 << 10, 4, 7},
		{600 << 10, 2, 3},
		{1100 << 10, 1, 1},
	}
	for _, test := range tests {
		copies := 2 * (test.inMany + 1)
		for namespaces, want := range map[int]int{1: test.inOneNamespace, copies: test.inMany} {
			synctest.Test(t, func(t *testing.T) {
				mutator := &worker{takes: time.Millisecond}
				handler := NewHandler(mutator, Options{})
				var all burst
				for i := range copies {
					all = append(all, sendBurst(t, handler, 1, reviewIn(fmt.Sprint("n", i%namespaces), test.size))...)
				}
				if answered, _ := all.await(t); answered != copies || mutator.peak != want {
					t.Errorf("%d reviews of %d bytes in %d namespaces: %d answered, %d at once; want all, and %d at once",
						copies, test.size, namespaces, answered, mutator.peak, want)
				}
			})
		}
	}
}

func TestLongChunkedReviewsCountAsTheLargest(t *testing.T) {
	for size, want := range map[int]int{1 << 10: 5, 100 << 10: 1} {
		synctest.Test(t, func(t *testing.T) {
			mutator := &worker{takes: time.Millisecond}
			handler := NewHandler(mutator, Options{})
			var all burst
			for range 5 {
				all = append(all, send(t, handler, reviewOfSize(size), -1))
			}
			if answered, _ := all.await(t); answered != len(all) || mutator.peak != want {
				t.Errorf("%d bytes: %d answered, %d at once; want all, and %d at once", size, answered, mutator.peak, want)
			}
		})
	}
}

func TestWhatCannotBeAnsweredInTimeIsShedEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Eight at a time, a round starts every 0.4 s. The nineteenth is the last before 7.5 s.
		const round = 400 * time.Millisecond
		handler := NewHandler(&worker{takes: round}, Options{})
		text := reviewOfSize(60 << 10)
		var answered, shedEarly, shedLate int
		for _, reply := range sendBurst(t, handler, 300, text) {
			switch got := <-reply; {
			case got.status == http.StatusOK:
				answered++
			case got.status == http.StatusServiceUnavailable && got.after <= 4*round:
				shedEarly++
			default:
				shedLate++
			}
		}
		// Four rounds show the pace. The one round that only just misses gets the benefit of the doubt.
		if answered != 19*8 || shedLate > 8 {
			t.Errorf("%d answered, %d shed early and %d late; want %d answered and at most 8 late", answered, shedEarly, shedLate, 19*8)
		}
		wantAnswerAtOnce(t, handler, cheap(text))
	})
}

func TestABurstOverManyNamespacesIsShedEarlyToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Fifteen at a time, a round starts every 0.8 s. The tenth is the last before 7.5 s.
		const round = 800 * time.Millisecond
		handler := NewHandler(&worker{takes: round}, Options{})
		var all burst
		for i := range 300 {
			all = append(all, sendBurst(t, handler, 1, reviewIn(fmt.Sprint("n", i), 60<<10))...)
		}
		if answered, _ := all[:10*15].await(t); answered != 10*15 {
			t.Errorf("%d of the first ten rounds were answered", answered)
		}
		// The eleventh only just misses, and gets the benefit of the doubt.
		all[10*15 : 11*15].await(t)
		if answered, lastShed := all[11*15:].await(t); answered != 0 || lastShed > 4*round {
			t.Errorf("of the rest, %d were answered, and the last was shed after %v", answered, lastShed)
		}
	})
}

func TestANewcomerToAHopelessQueueIsShedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := NewHandler(&worker{takes: 400 * time.Millisecond}, Options{})
		text := reviewOfSize(60 << 10)
		earlier := sendBurst(t, handler, 300, text)
		<-time.After(1700 * time.Millisecond)

		request := newRequest(strings.NewReader(text), len(text))
		request.URL.RawQuery = "timeout=5s"
		if got := <-serveInBackground(handler, request); got != (answer{status: http.StatusServiceUnavailable}) {
			t.Errorf("HTTP %d after %v, want 503 at once", got.status, got.after)
		}
		earlier.await(t)
	})
}

func TestAReviewNeverStartsWithLittleTimeLeft(t *testing.T) {
	for takes, want := range map[time.Duration]int{7 * time.Second: 2, 8 * time.Second: 1} {
		synctest.Test(t, func(t *testing.T) {
			// Only one of this size is worked on at a time.
			handler := NewHandler(&worker{takes: takes}, Options{})
			text := reviewOfSize(2 << 20)
			both := append(sendBurst(t, handler, 1, text), sendBurst(t, handler, 1, cheap(text))...)
			if answered, lastShed := both.await(t); answered != want || lastShed > defaultTimeout*3/4 {
				t.Errorf("behind %v of work: %d answered, want %d; shed after %v", takes, answered, want, lastShed)
			}
		})
	}
}

func TestAReviewThatWaitedStartsOnlyWithTimeToSpare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// They start at 0, 1.5 and 3 s. At 4.5 s, under four times 1.5 s would be left.
		handler := NewHandler(&worker{takes: 1500 * time.Millisecond}, Options{})
		if answered, lastShed := sendBurst(t, handler, 6, reviewOfSize(2<<20)).await(t); answered != 3 || lastShed != 4500*time.Millisecond {
			t.Errorf("%d were answered, and the last was shed after %v", answered, lastShed)
		}
	})
}

func TestAShedReviewIsCountedAndKeepsItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewRegistry()
		handler := NewHandler(&worker{takes: 9 * time.Second}, Options{Metrics: registry})
		text := reviewOf(`{}`)
		working := sendBurst(t, handler, totalSeats/2, text)
		if got := post(handler, "/", text); got.Code != http.StatusServiceUnavailable || got.Header().Get("Connection") != "" {
			t.Errorf("HTTP %d with %v", got.Code, got.Header())
		}
		if shed := counts(t, registry)["kubegraft_admission_requests_total shed"]; shed != 1 {
			t.Errorf("%v are counted as shed", shed)
		}
		working.await(t)
	})
}

func TestAnOrdinaryBurstIsNotShed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The first round all wait for one slow lookup, which says nothing of the rest.
		lookedUp := time.Now().Add(2 * time.Second)
		handler := NewHandler(mutatorFunc(func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) {
			<-time.After(time.Until(lookedUp))
			<-time.After(20 * time.Millisecond)
			return patched, nil
		}), Options{})
		if answered, _ := sendBurst(t, handler, 1000, reviewOfSize(12<<10)).await(t); answered != 1000 {
			t.Errorf("%d of 1000 were answered", answered)
		}
	})
}

func TestABurstIsNotJudgedByItsFirstRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// While the burst's handshakes take the CPU, each review takes five times as long.
		arrived := time.Now().Add(1500 * time.Millisecond)
		handler := NewHandler(mutatorFunc(func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) {
			takes := 100 * time.Millisecond
			if time.Now().Before(arrived) {
				takes *= 5
			}
			<-time.After(takes)
			return patched, nil
		}), Options{})
		if answered, _ := sendBurst(t, handler, 300, reviewOfSize(60<<10)).await(t); answered != 300 {
			t.Errorf("%d of 300 were answered", answered)
		}
	})
}

func TestSlowReviewsDoNotHoldUpOthers(t *testing.T) {
	slow := reviewIn("slow", 12<<10)
	tests := map[string]struct{ slow, other string }{
		"in another namespace": {slow, reviewIn("other", 12<<10)},
		"of another kind":      {slow, edited(slow, "ConfigMap", "Secret")},
		"that are smaller":     {slow, reviewIn("slow", 2<<10)},
		"that are larger":      {slow, reviewIn("slow", 200<<10)},
		"beside huge ones":     {reviewIn("slow", 1100<<10), slow},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				handler := NewHandler(&worker{takes: 2 * time.Second}, Options{})
				trouble := sendBurst(t, handler, 100, test.slow)
				wantAnswerAtOnce(t, handler, cheap(test.other))
				trouble.await(t)
			})
		})
	}
}

func TestAStreamOfSmallReviewsDoesNotKeepALargerOneOut(t *testing.T) {
	const takes = 20 * time.Millisecond
	tests := []struct{ callers, namespaces, size, largerSize int }{
		{13, 1, 6 << 10, 1100 << 10},
		{20, 2, 6 << 10, 300 << 10},
		{30, 30, 6 << 10, 70 << 10},
		{70, 70, 3 << 10, 6 << 10},
	}
	for _, test := range tests {
		synctest.Test(t, func(t *testing.T) {
			handler := NewHandler(&worker{takes: takes}, Options{})
			end := time.Now().Add(10 * takes)
			var callers sync.WaitGroup
			for i := range test.callers {
				text := reviewIn(fmt.Sprint("n", i%test.namespaces), test.size)
				callers.Go(func() {
					for time.Now().Before(end) {
						if got := post(handler, "/", text); got.Code != http.StatusOK {
							t.Errorf("%+v: a small review got HTTP %d", test, got.Code)
						}
					}
				})
				// Out of step, they never leave the seats free all at once.
				<-time.After(takes / time.Duration(test.callers))
			}
			larger := cheap(reviewIn("other", test.largerSize))
			if got := <-send(t, handler, larger, len(larger)); got.status != http.StatusOK || got.after > 2*takes {
				t.Errorf("%+v: the larger review got HTTP %d after %v", test, got.status, got.after)
			}
			callers.Wait()
		})
	}
}

func TestALargeReviewThatWaitsDoesNotHoldUpSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := NewHandler(&worker{takes: 2 * time.Second}, Options{})
		trouble := sendBurst(t, handler, 1, reviewIn("first", 1100<<10))
		trouble = append(trouble, sendBurst(t, handler, 1, reviewIn("second", 1100<<10))...)
		trouble = append(trouble, sendBurst(t, handler, 100, reviewIn("slow", 12<<10))...)
		wantAnswerAtOnce(t, handler, cheap(reviewIn("other", 12<<10)))
		trouble.await(t)
	})
}

func TestABurstIsNotJudgedByASlowFlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := NewHandler(mutatorFunc(func(_ context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
			takes := 10 * time.Millisecond
			if request.Namespace == "slow" {
				takes = time.Second
			}
			<-time.After(takes)
			return patched, nil
		}), Options{})
		spread := func(namespaces int) (all burst) {
			for i := range namespaces {
				all = append(all, sendBurst(t, handler, 1, reviewIn(fmt.Sprint("n", i), 60<<10))...)
			}
			return all
		}
		// The slow flow always has some waiting, from before one burst until after the next.
		end := time.Now().Add(15 * time.Second)
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() {
				for time.Now().Before(end) {
					post(handler, "/", reviewIn("slow", 60<<10))
					<-time.After(time.Millisecond)
				}
			})
		}
		synctest.Wait()
		spread(10).await(t)
		<-time.After(12 * time.Second)
		if answered, _ := spread(300).await(t); answered != 300 {
			t.Errorf("%d of 300 were answered", answered)
		}
		callers.Wait()
	})
}

func TestFewerReviewsMayWaitUnread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := NewHandler(&worker{takes: time.Millisecond}, Options{})
		const atWork = 4
		if answered, lastShed := sendBurst(t, handler, maxUnread+100, reviewOfSize(70<<10)).await(t); answered != maxUnread+atWork || lastShed != 0 {
			t.Errorf("%d were answered, and one was shed after %v", answered, lastShed)
		}
	})
}

func TestAFullQueueShedsOnlyWhatWouldWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := NewHandler(&worker{takes: time.Millisecond}, Options{})
		all := sendBurst(t, handler, 2*maxWaiting, reviewIn("busy", 1<<10))
		wantAnswerAtOnce(t, handler, cheap(reviewIn("other", 1<<10)))
		if answered, lastShed := all.await(t); answered != maxWaiting+totalSeats/2 || lastShed != 0 {
			t.Errorf("%d were answered, and one was shed after %v", answered, lastShed)
		}
	})
}

func TestTheQueueKeepsNothingOfPastReviews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHandler(&worker{takes: 2 * time.Second}, Options{}).(*handler)
		var all burst
		for i := range 100 {
			all = append(all, sendBurst(t, h, 3, reviewIn(fmt.Sprint("n", i), 12<<10))...)
		}
		all = append(all, sendBurst(t, h, 1, reviewOf("{}"))...)
		if answered, _ := all.await(t); answered == len(all) {
			t.Error("none was shed, so the test shows too little")
		}
		if q := h.queue; q.freeSeats != totalSeats || len(q.flows) > 0 || len(q.waiting) > 0 || len(q.paceBySeats) > 0 || q.reserved != nil {
			t.Errorf("%d seats are free, with %d flows and %d waiting", q.freeSeats, len(q.flows), len(q.waiting))
		}
	})
}
