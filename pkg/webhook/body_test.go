package webhook

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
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
	for _, size := range []int{smallBody - 1, smallBody, smallBody + 1, smallBody + 2, 1 << 20, maxBody, maxBody + 1} {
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

func TestStalledClientsDoNotStarveOthers(t *testing.T) {
	tests := map[string]struct{ announced, sent, served int }{
		"announcing claims nothing":         {maxBody, 1000, 12 << 20},
		"large ones hold up no medium ones": {maxBody, 5 << 20, 1 << 20},
		"nothing holds up small ones":       {1 << 20, 1<<20 - 1, smallBody - 1},
		"small ones hold no seats":          {1000, 999, 1000},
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
				wantAnswerAtOnce(t, handler, reviewOfSize(test.served))
			})
		})
	}
}

// deadlineRecorder notes the read deadline that a handler last asked for.
type deadlineRecorder struct {
	*httptest.ResponseRecorder
	deadline time.Time
}

func (r *deadlineRecorder) SetReadDeadline(deadline time.Time) error {
	r.deadline = deadline
	return nil
}

// slowBody sends a byte after each pause, and ends a read at the deadline as a connection does.
type slowBody struct {
	pause  time.Duration
	writer *deadlineRecorder
}

func (b slowBody) Read(into []byte) (int, error) {
	select {
	case <-time.After(b.pause):
		return copy(into, " "), nil
	case <-time.After(time.Until(b.writer.deadline)):
		return 0, os.ErrDeadlineExceeded
	}
}

func TestASlowClientGivesUpItsSeats(t *testing.T) {
	tests := map[string]struct{ pause, refusedAfter time.Duration }{
		"it stalls":   {time.Hour, maxPause},
		"it trickles": {time.Second, defaultTimeout * 3 / 4},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				handler := NewHandler(always(patched), Options{})
				writer := &deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}
				text := reviewOfSize(2 << 20)
				body := io.MultiReader(strings.NewReader(text[:1<<20]), slowBody{test.pause, writer})
				go handler.ServeHTTP(writer, newRequest(body, len(text)))
				synctest.Wait()

				request := newRequest(strings.NewReader(text), len(text))
				request.URL.RawQuery = "timeout=30s"
				if got := <-serveInBackground(handler, request); got != (answer{http.StatusOK, test.refusedAfter}) {
					t.Errorf("the next review got %+v, want 200 after %v", got, test.refusedAfter)
				}
				synctest.Wait()
				if writer.Code != http.StatusRequestTimeout {
					t.Errorf("the slow client got HTTP %d", writer.Code)
				}
				<-time.After(time.Minute) // The refusal lingers for what the client may still send.
			})
		})
	}
}
