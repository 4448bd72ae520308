package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/server/filewatch"
)

// The names of a CA's files, and of its keys in a Secret.
const (
	caCertName = "ca.crt"
	caKeyName  = "ca.key"
)

// reloaded holds what was last read from some files without error.
type reloaded[T any] struct {
	read    func() (*T, error)
	watcher *filewatch.Watcher
	current atomic.Pointer[T]
}

func (r *reloaded[T]) open(read func() (*T, error), paths ...string) error {
	r.read = read
	r.watcher = filewatch.New(func() []string { return paths })
	return r.reload()
}

func (r *reloaded[T]) reload() error {
	value, err := r.read()
	if err != nil {
		return err
	}
	r.current.Store(value)
	return nil
}

// Watch reads the files again whenever they change, until ctx ends.
func (r *reloaded[T]) Watch(ctx context.Context, log logr.Logger, changed func()) {
	r.watcher.Run(ctx, func() {
		if err := r.reload(); err != nil {
			log.Error(err, "Kept the last good certificates")
			return
		}
		log.Info("Reloaded certificates")
		changed()
	})
}

// Directory is the Source that reads tls.crt, tls.key and, if it is there, ca.crt.
type Directory struct {
	reloaded[directoryContents]
}

type directoryContents struct {
	pair  tls.Certificate
	roots []*x509.Certificate
}

// OpenDirectory reads the certificate in dir.
func OpenDirectory(dir string) (*Directory, error) {
	certFile := filepath.Join(dir, corev1.TLSCertKey)
	keyFile := filepath.Join(dir, corev1.TLSPrivateKeyKey)
	caFile := filepath.Join(dir, caCertName)
	read := func() (*directoryContents, error) {
		pair, err := readPair(certFile, keyFile)
		if err != nil {
			return nil, err
		}
		roots, err := readRoots(caFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return &directoryContents{pair: pair, roots: roots}, nil
	}
	directory := &Directory{}
	err := directory.open(read, certFile, keyFile, caFile)
	return directory, err
}

// Certificate returns the last good pair.
func (d *Directory) Certificate() (*tls.Certificate, error) { return &d.current.Load().pair, nil }

// Roots returns the certificates in ca.crt.
func (d *Directory) Roots() []*x509.Certificate { return d.current.Load().roots }

// ClientCA is a file of the CAs whose clients may connect.
type ClientCA struct {
	reloaded[x509.CertPool]
}

// OpenClientCA reads the CAs in file.
func OpenClientCA(file string) (*ClientCA, error) {
	read := func() (*x509.CertPool, error) {
		text, err := readText(file)
		if err != nil {
			return nil, err
		}
		return certutil.NewPoolFromBytes(text)
	}
	ca := &ClientCA{}
	err := ca.open(read, file)
	return ca, err
}

// Require makes config refuse any client that the latest CAs have not signed for.
func (c *ClientCA) Require(config *tls.Config) {
	config.ClientAuth = tls.RequireAndVerifyClientCert
	config.GetConfigForClient = func(*tls.ClientHelloInfo) (*tls.Config, error) {
		latest := config.Clone()
		latest.ClientCAs = c.current.Load()
		return latest, nil
	}
}

func readPair(certFile, keyFile string) (tls.Certificate, error) {
	certPEM, certErr := readText(certFile)
	keyPEM, keyErr := readText(keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return pair, fmt.Errorf("%s and %s: %w", certFile, keyFile, err)
	}
	return pair, nil
}

// readRoots reads the CAs in a file. An empty file has none and is no error,
// since that is what an issuer writes when it has no CA to name.
func readRoots(file string) ([]*x509.Certificate, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	roots, err := certutil.ParseCertsPEM(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return roots, nil
}

func readText(file string) ([]byte, error) {
	data, err := textfile.Read(file)
	return charset.Decode(data), err
}
