package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// pipeListener accepts connections that are in memory, so that a test can run
// on synctest's clock. Its channel stands for the kernel's backlog.
type pipeListener struct {
	backlog chan net.Conn
}

func (l pipeListener) Accept() (net.Conn, error) {
	if accepted, open := <-l.backlog; open {
		return accepted, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l.backlog)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

// limitedServer has room for testLimit connections. It answers at once, except
// that /slow takes slowAnswer, and /queued waits as long before it reads the body.
type limitedServer struct {
	t       *testing.T
	backlog chan<- net.Conn
	*http.Server
}

const (
	testLimit  = 3
	slowAnswer = 5 * time.Second
)

func startLimitedServer(t *testing.T) *limitedServer {
	return serveOnPipes(t, testLimit, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/queued" {
			<-time.After(slowAnswer)
		}
		if _, err := io.Copy(io.Discard, r.Body); err == nil && r.URL.Path == "/slow" {
			<-time.After(slowAnswer)
		}
		w.WriteHeader(http.StatusNoContent)
	}))
}

func serveOnPipes(t *testing.T, limit int, handler http.Handler) *limitedServer {
	listener := pipeListener{backlog: make(chan net.Conn, 200)}
	server := newHTTPServer(handler)
	go func() {
		if err := server.Serve(limitConnections(listener, limit)); !errors.Is(err, http.ErrServerClosed) {
			t.Errorf("Serve: %v", err)
		}
	}()
	t.Cleanup(func() { _ = server.Close() })
	return &limitedServer{t: t, backlog: listener.backlog, Server: server}
}

// connect sends text on a new connection, and lets the server do what it can with it.
func (s *limitedServer) connect(text string) net.Conn {
	client, accepted := net.Pipe()
	s.t.Cleanup(func() { _ = client.Close() })
	s.backlog <- accepted
	// The server may close the connection first, which the tests see by other means.
	go func() { _, _ = io.WriteString(client, text) }()
	synctest.Wait()
	return client
}

func wholeRequest(path string) string { return header(path) + "\r\n" + review }

// closedByServer relies on a pipe's refusing a deadline once its other end is closed.
func closedByServer(client net.Conn) bool {
	return errors.Is(client.SetDeadline(time.Time{}), io.ErrClosedPipe)
}

func TestStalledConnectionsMakeRoomForACaller(t *testing.T) {
	tests := map[string]func(*limitedServer) net.Conn{
		"silent":        func(s *limitedServer) net.Conn { return s.connect("") },
		"in the header": func(s *limitedServer) net.Conn { return s.connect(header("/")) },
		"in the body":   func(s *limitedServer) net.Conn { return s.connect(header("/") + "\r\n{") },
		"not reading":   func(s *limitedServer) net.Conn { return s.connect(wholeRequest("/")) },
		"idle": func(s *limitedServer) net.Conn {
			client := s.connect(wholeRequest("/"))
			readResponse(s.t, client, http.StatusNoContent)
			return client
		},
		"trickling": func(s *limitedServer) net.Conn {
			client := s.connect(header("/") + "\r\n")
			go func() {
				for range time.Tick(clientGrace / 10) {
					if _, err := io.WriteString(client, " "); err != nil {
						return
					}
				}
			}()
			return client
		},
	}
	for name, stall := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startLimitedServer(t)
				began := time.Now()
				var stalled []net.Conn
				for range testLimit {
					stalled = append(stalled, stall(s))
					<-time.After(clientGrace / 10)
				}

				readResponse(t, s.connect(wholeRequest("/")), http.StatusNoContent)
				if after := time.Since(began); after < clientGrace || after > clientGrace+roomInterval {
					t.Errorf("the caller got in after %v, want when the first client's grace ended", after)
				}
				for i, client := range stalled {
					if closed := closedByServer(client); closed != (i == 0) {
						t.Errorf("connection %d: closed is %t, want only the oldest closed", i, closed)
					}
					_ = client.Close()
				}
				<-time.After(clientGrace) // A client that trickles notices with its next byte.
			})
		})
	}
}

func TestARequestThatWaitsForTheServerKeepsItsConnection(t *testing.T) {
	for _, path := range []string{"/slow", "/queued"} {
		synctest.Test(t, func(t *testing.T) {
			s := startLimitedServer(t)
			began := time.Now()
			var busy []net.Conn
			for range testLimit {
				busy = append(busy, s.connect(wholeRequest(path)))
			}
			late := s.connect(wholeRequest("/"))
			for _, client := range busy {
				readResponse(t, client, http.StatusNoContent)
				testenv.Must(t, client.Close())
			}
			readResponse(t, late, http.StatusNoContent)
			if after := time.Since(began); after > slowAnswer+roomInterval {
				t.Errorf("%s: the caller got in after %v, want as soon as another had left", path, after)
			}
		})
	}
}

type noRules struct{}

func (noRules) Mutate(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) {
	return engine.Result{}, nil
}

func TestLargeReviewsThatStallUnreadLockNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveOnPipes(t, maxWebhookConnections, webhook.NewHandler(noRules{}, webhook.Options{}))
		partOfOne := "POST / HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 200000\r\n\r\n" + strings.Repeat(" ", 70_000)
		began := time.Now()
		for range maxWebhookConnections + 100 {
			s.connect(partOfOne)
		}
		readResponse(t, s.connect(wholeRequest("/")), http.StatusOK)
		if after := time.Since(began); after > clientGrace+roomInterval {
			t.Errorf("the caller got in after %v, want when the first clients' grace ended", after)
		}
		<-time.After(time.Minute) // The others run out of time.
	})
}

func TestUnderTheLimitAnIdleConnectionOutlastsTheAPIServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startLimitedServer(t)
		client := s.connect(wholeRequest("/"))
		readResponse(t, client, http.StatusNoContent)
		<-time.After(91 * time.Second)
		readResponse(t, s.connect(wholeRequest("/")), http.StatusNoContent)
		if closedByServer(client) {
			t.Error("it was closed while the API server might still use it")
		}
	})
}

func TestAFullServerCanStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startLimitedServer(t)
		for range testLimit {
			s.connect("")
		}
		late := s.connect(wholeRequest("/"))
		began := time.Now()
		testenv.Must(t, s.Close())
		if took := time.Since(began); took > 0 || !closedByServer(late) {
			t.Errorf("it stopped after %v, and closed is %t for the caller that waited", took, closedByServer(late))
		}
	})
}

func TestALongHeaderIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := startLimitedServer(t).connect(header("/") + "Long: " + strings.Repeat("x", 2*maxHeaderBytes))
		status := make([]byte, len("HTTP/1.1 431"))
		_, err := io.ReadFull(client, status)
		testenv.Must(t, err)
		if string(status) != "HTTP/1.1 431" {
			t.Errorf("got %s", status)
		}
		testenv.Must(t, client.Close())
		<-time.After(time.Second) // net/http pauses before it closes.
	})
}

func TestTheWebhooksPortIsLimited(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	// This one would be kept for 22 s or more, if nothing needed its place.
	oldest := r.dial(header("/mutate?timeout=30s") + "Expect: 100-continue\r\n\r\n")
	readResponse(t, oldest, http.StatusContinue)
	for range maxWebhookConnections {
		silent, err := net.Dial("tcp", r.Listen)
		testenv.Must(t, err)
		t.Cleanup(func() { _ = silent.Close() })
	}
	testenv.Must(t, r.writes(""))
	if said, _ := io.ReadAll(oldest); len(said) > 0 {
		t.Errorf("the oldest connection was kept until it was told: %s", said)
	}
}
