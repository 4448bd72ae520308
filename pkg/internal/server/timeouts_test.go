//go:build !unit

package server

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// This test needs no API server, but is too slow for make test-unit. It waits for
// real timeouts, and controller-runtime fixes that of the probes' port at 32 seconds.
func TestStalledClientsAreCutOff(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	silent := func(address string) net.Conn {
		connection, err := net.Dial("tcp", address)
		testenv.Must(t, err)
		t.Cleanup(func() { connection.Close() })
		return connection
	}
	var group sync.WaitGroup
	for where, connection := range map[string]net.Conn{
		"before the handshake":     silent(r.Listen),
		"in the header":            r.dial(header("/mutate")),
		"in the body":              r.dial(header("/mutate") + "\r\n{"),
		"in the body, on no route": r.dial(header("/other") + "\r\n{"),
		"at the metrics":           silent(r.MetricsAddress),
		"at the probes":            silent(r.HealthAddress),
	} {
		group.Go(func() {
			_ = connection.SetReadDeadline(time.Now().Add(2 * time.Minute))
			if _, err := io.Copy(io.Discard, connection); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("a client that stalls %s keeps its connection", where)
			}
		})
	}
	testenv.Must(t, r.writes(""))
	group.Wait()
}
