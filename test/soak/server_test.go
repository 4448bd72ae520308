package soak

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	certutil "k8s.io/client-go/util/cert"

	"github.com/kubegraft/kubegraft/pkg/cli"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// server is kubegraft serve, reading a directory that changes as a mounted
// volume does.
type server struct {
	address, dir string
	client       *http.Client
	// Generations take the identities in turn.
	identities [2]identity
	// written is the newest generation on disk, and served the newest in a reply.
	written, served atomic.Int64
}

type identity struct {
	chain, key []byte
	trust      *tls.Config
}

func startServer(t *testing.T) *server {
	s := &server{address: testenv.FreeAddress(t), dir: t.TempDir()}
	both := x509.NewCertPool()
	for i := range s.identities {
		chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
		testenv.Must(t, err)
		roots, err := certutil.NewPoolFromBytes(chain)
		testenv.Must(t, err)
		s.identities[i] = identity{chain, key, &tls.Config{RootCAs: roots}}
		both.AppendCertsFromPEM(chain)
	}
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: both}, MaxIdleConnsPerHost: clients}}
	first := s.write(t, 0)
	for _, name := range []string{"rules.yaml", "tls.crt", "tls.key"} {
		testenv.Must(t, os.Symlink(filepath.Join("..data", name), filepath.Join(s.dir, name)))
	}
	s.run(t)
	testenv.Eventually(t, func() error { return s.presents(first) })
	return s
}

func (s *server) run(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	testenv.Must(t, err)
	exited := make(chan error, 1)
	go func() {
		exited <- cli.Run(t.Context(), []string{
			"serve", "--rules", filepath.Join(s.dir, "rules.yaml"), "--cert-dir", s.dir, "--listen", s.address,
			"--metrics-bind-address", "0", "--health-probe-bind-address", "0",
		}, cli.Streams{Out: log, Err: log})
	}()
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		if err := errors.Join(<-exited, log.Close()); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			text, _ := os.ReadFile(log.Name())
			t.Logf("kubegraft serve:\n%s", text[max(0, len(text)-4000):])
		}
	})
}

// swap writes the next generation, and waits until its rules and certificate
// are in use or the context ends.
func (s *server) swap(ctx context.Context, t *testing.T) {
	generation := s.written.Add(1)
	next := s.write(t, generation)
	testenv.Must(t, os.RemoveAll(s.generationDir(generation-1)))
	testenv.Eventually(t, func() error {
		switch {
		case ctx.Err() != nil:
			return nil
		case s.served.Load() < generation:
			return fmt.Errorf("generation %d is not served", generation)
		default:
			return s.presents(next)
		}
	})
}

// write publishes a generation as the kubelet does, by renaming one symlink.
func (s *server) write(t *testing.T, generation int64) identity {
	dir, id := s.generationDir(generation), s.identities[generation%2]
	testenv.Must(t, errors.Join(
		os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "rules.yaml"), fmt.Appendf(nil, rules, generation), 0o600),
		os.WriteFile(filepath.Join(dir, "tls.crt"), id.chain, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), id.key, 0o600),
		os.Symlink(filepath.Base(dir), filepath.Join(s.dir, "..data_tmp")),
		os.Rename(filepath.Join(s.dir, "..data_tmp"), filepath.Join(s.dir, "..data"))))
	return id
}

func (s *server) generationDir(generation int64) string {
	return filepath.Join(s.dir, ".."+strconv.FormatInt(generation, 10))
}

func (s *server) presents(id identity) error {
	connection, err := tls.Dial("tcp", s.address, id.trust)
	if err != nil {
		return err
	}
	return connection.Close()
}
