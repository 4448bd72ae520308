package webhook

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

func reviewOfSize(size int) string {
	return reviewOf(`{"a":"` + strings.Repeat("x", size-len(reviewOf(`{"a":""}`))) + `"}`)
}

func listen(t *testing.T) *httptest.Server {
	server := httptest.NewServer(NewHandler(always(patched), Options{}))
	t.Cleanup(server.Close)
	return server
}

// begin writes a request's headers and the start of its body, and returns the
// connection.
func begin(t *testing.T, server *httptest.Server, timeout string, length int, start string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	const format = "POST /?timeout=%s HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	if _, err := fmt.Fprintf(conn, format, timeout, length, start); err != nil {
		t.Fatal(err)
	}
	return conn
}

func wantStatus(t *testing.T, conn net.Conn, want int) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); err != nil || response.StatusCode != want {
		t.Errorf("HTTP %d, want %d: %s: %v", response.StatusCode, want, text, err)
	}
}

func TestSizeLimit(t *testing.T) {
	server := listen(t)
	for _, size := range []int{smallBody - 1, smallBody, smallBody + 1, mediumBody, mediumBody + 1, maxBody, maxBody + 1} {
		want := http.StatusOK
		if size > maxBody {
			want = http.StatusRequestEntityTooLarge
		}
		text := reviewOfSize(size)
		for name, body := range map[string]io.Reader{
			"announced": strings.NewReader(text),
			"chunked":   io.MultiReader(strings.NewReader(text)),
		} {
			response, err := server.Client().Post(server.URL+"?timeout=30s", "application/json", body)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			if response.StatusCode != want {
				t.Errorf("%d bytes, %s: HTTP %d, want %d", size, name, response.StatusCode, want)
			}
		}
	}
}

func TestAnOversizedReviewIsRefusedUnread(t *testing.T) {
	wantStatus(t, begin(t, listen(t), "30s", 64<<20, ""), http.StatusRequestEntityTooLarge)
}

func TestARefusalReachesAClientThatSendsEverythingFirst(t *testing.T) {
	wantStatus(t, begin(t, listen(t), "30s", maxBody+1, reviewOfSize(maxBody+1)), http.StatusRequestEntityTooLarge)
}

func TestAStalledClientTimesOut(t *testing.T) {
	wantStatus(t, begin(t, listen(t), "10ms", 1000, "{"), http.StatusRequestTimeout)
}

// send serves a request in the background. Its body is text, after which it
// stalls if it announced more. A negative length means a chunked body.
func send(t *testing.T, handler http.Handler, text string, length int) <-chan int {
	var body io.Reader = strings.NewReader(text)
	if length > len(text) {
		silence, end := io.Pipe()
		t.Cleanup(func() { _ = end.Close() })
		body = io.MultiReader(body, silence)
	}
	request := httptest.NewRequest(http.MethodPost, "/", body)
	request.Header.Set("Content-Type", "application/json")
	request.ContentLength = int64(length)
	status := make(chan int, 1)
	go func() {
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)
		status <- recorder.Code
	}()
	return status
}

func TestStalledClientsDoNotStarveOthers(t *testing.T) {
	tests := map[string]struct{ announced, sent, served int }{
		"announcing claims nothing":         {maxBody, 1000, 12 << 20},
		"large ones hold up no medium ones": {maxBody, 5 << 20, mediumBody},
		"nothing holds up small ones":       {mediumBody, mediumBody - 1, smallBody - 1},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				handler := NewHandler(always(patched), Options{})
				start := strings.Repeat(" ", test.sent)
				for range 100 {
					send(t, handler, start, test.announced)
				}
				synctest.Wait()
				began := time.Now() // The clock moves only while everything waits.
				status := <-send(t, handler, reviewOfSize(test.served), test.served)
				if waited := time.Since(began); status != http.StatusOK || waited > 0 {
					t.Errorf("HTTP %d after %v", status, waited)
				}
			})
		})
	}
}

func TestABurstTakesTurns(t *testing.T) {
	const size = 3 << 20
	for _, length := range []int{size, -1} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var held, peak int
			hold := func(bytes int) {
				mu.Lock()
				defer mu.Unlock()
				held += bytes
				peak = max(peak, held)
			}
			handler := NewHandler(mutatorFunc(func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) {
				hold(size)
				defer hold(-size)
				time.Sleep(defaultTimeout / 7)
				return patched, nil
			}), Options{})

			text := reviewOfSize(size)
			var replies []<-chan int
			for range 30 {
				replies = append(replies, send(t, handler, text, length))
			}
			counts := map[int]int{}
			for _, reply := range replies {
				counts[<-reply]++
			}
			if served, shed := counts[http.StatusOK], counts[http.StatusServiceUnavailable]; served < 7 || shed == 0 || served+shed != 30 {
				t.Errorf("statuses %v; want those with time served and the rest shed", counts)
			}
			if peak > size {
				t.Errorf("%d bytes were worked on at once", peak)
			}
			if status := <-send(t, handler, reviewOfSize(2*laneBytes), 2*laneBytes); status != http.StatusOK {
				t.Errorf("HTTP %d after the burst", status)
			}
		})
	}
}
