package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func header(path string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: %d\r\n", path, len(review))
}

func (r *running) dial(text string) net.Conn {
	r.t.Helper()
	connection, err := tls.Dial("tcp", r.Listen, trustAnyone())
	testenv.Must(r.t, err)
	r.t.Cleanup(func() { connection.Close() })
	_, err = io.WriteString(connection, text)
	testenv.Must(r.t, err)
	return connection
}

func readResponse(t *testing.T, connection net.Conn, status int) (closes bool) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	testenv.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != status {
		t.Fatalf("status %s, want %d", response.Status, status)
	}
	return response.Close
}

func TestStoppingTurnsUnreadyServesOnAndThenDrains(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	inFlight := r.dial(header("/mutate?timeout=30s") + "Expect: 100-continue\r\n\r\n")
	readResponse(t, inFlight, http.StatusContinue)

	r.stop()
	if r.probe("/readyz") == nil {
		t.Error("it is still ready")
	}
	testenv.Must(t, r.probe("/healthz"))
	if !readResponse(t, r.dial(header("/mutate")+"\r\n"+review), http.StatusOK) {
		t.Error("the caller was not told to take its next request elsewhere")
	}

	r.drain()
	testenv.Eventually(t, func() error {
		if r.writes("") == nil {
			return errors.New("it still accepts connections")
		}
		return nil
	})
	_, err := io.WriteString(inFlight, review)
	testenv.Must(t, err)
	readResponse(t, inFlight, http.StatusOK)
	<-r.done
}

func TestRunWaitsOutTheShutdownDelay(t *testing.T) {
	t.Parallel()
	const delay = time.Second
	ctx, stop := context.WithCancel(t.Context())
	began := time.Now()
	stop()
	testenv.Must(t, Run(ctx, Options{Listen: testenv.FreeAddress(t), MetricsAddress: Off, HealthAddress: Off, ShutdownDelay: delay}))
	if took := time.Since(began); took < delay {
		t.Errorf("it stopped after %v", took)
	}
}

func TestItSpeaksOnlyHTTP1(t *testing.T) {
	t.Parallel()
	config := trustAnyone()
	config.NextProtos = []string{"h2", "http/1.1"}
	connection, err := tls.Dial("tcp", start(t, Options{}).Listen, config)
	testenv.Must(t, err)
	defer connection.Close()
	if got := connection.ConnectionState().NegotiatedProtocol; got != "http/1.1" {
		t.Errorf("negotiated %q", got)
	}
}
