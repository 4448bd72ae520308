//go:build !unit

package testenv

import (
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	certutil "k8s.io/client-go/util/cert"
)

// Server is a running kubegraft serve.
type Server struct {
	Endpoint
	// Client trusts the server's certificate.
	Client  *http.Client
	logFile string
}

// Serve runs kubegraft serve with args until the test ends. It chooses the port
// and the certificate, and switches metrics and probes off unless args name an
// address for them. The log is shown if the test fails.
func Serve(tb testing.TB, args ...string) *Server {
	tb.Helper()
	dir, address := tb.TempDir(), FreeAddress(tb)
	server := &Server{
		Endpoint: Endpoint{URL: "https://" + address + "/mutate", CABundle: writeCertificate(tb, dir)},
		logFile:  filepath.Join(dir, "log"),
	}
	roots, err := certutil.NewPoolFromBytes(server.CABundle)
	Must(tb, err)
	trust := &tls.Config{RootCAs: roots}
	server.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}

	exited := server.start(tb, append([]string{
		"serve", "--listen", address, "--cert-dir", dir,
		"--metrics-bind-address", "0", "--health-probe-bind-address", "0",
	}, args...))
	Eventually(tb, func() error {
		select {
		case <-exited:
			tb.Fatal("kubegraft serve has exited")
		default:
		}
		connection, err := tls.Dial("tcp", address, trust)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	return server
}

// start runs the process, and returns a channel that is closed when it exits.
func (s *Server) start(tb testing.TB, args []string) <-chan struct{} {
	tb.Helper()
	log, err := os.Create(s.logFile)
	Must(tb, err)
	defer log.Close()
	// Not tied to the test's context: clean-ups may still need the server.
	cmd := exec.Command(Binary(tb), args...)
	cmd.Stdout, cmd.Stderr = log, log
	Must(tb, cmd.Start())

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
		if tb.Failed() {
			tb.Logf("kubegraft serve:\n%s", s.Log(tb))
		}
	})
	return exited
}

// Log returns what the server has written so far.
func (s *Server) Log(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile(s.logFile)
	Must(tb, err)
	return string(text)
}

// writeCertificate writes tls.crt and tls.key for loopback, and returns the chain.
func writeCertificate(tb testing.TB, dir string) []byte {
	tb.Helper()
	chain, key, err := certutil.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	Must(tb, err)
	Must(tb, os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600))
	Must(tb, os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
	return chain
}
