package certs

import (
	"context"
	"crypto/x509"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// propagationDelay is how long every API server is given to learn of a new CA.
const propagationDelay = 10 * time.Second

// Shared is the Source whose CA is in a Secret. Each replica issues its own
// certificate from it.
//
// A new CA takes over with no gap, whether the old one aged or its Secret was
// deleted: it is registered beside the old one, and only then do replicas use it.
type Shared struct {
	issuer
	options SharedOptions
	// inSecret is the CA in the Secret, which may not be in use yet.
	inSecret atomic.Pointer[authority]
	// pending is a new CA that is registered, and waits out the propagationDelay.
	pending *x509.Certificate
	// pendingSince is when it was first seen to be registered.
	pendingSince time.Time
}

// SharedOptions connect a Shared to its cluster.
type SharedOptions struct {
	Hosts  []string
	Client client.Client
	Secret client.ObjectKey
	// CreateSecret creates the Secret with no data, unless it exists.
	CreateSecret func(context.Context) error
	// Trusted reports whether the API server has been told to trust a CA.
	Trusted func(context.Context, *x509.Certificate) (bool, error)
	// Changed is called when there is a new CA to register, and again when it comes into use.
	Changed func()
}

// NewShared returns a Source that has no certificate until Sync finds a CA.
func NewShared(options SharedOptions) *Shared {
	return &Shared{issuer: issuer{hosts: options.Hosts}, options: options}
}

// Roots returns the CA in the Secret, and so the one to register.
func (s *Shared) Roots() []*x509.Certificate {
	if ca := s.inSecret.Load(); ca != nil {
		return []*x509.Certificate{ca.cert}
	}
	return nil
}

// Sync keeps a CA in the Secret, and moves to it once that is safe. Every replica
// calls it, from one goroutine, every few seconds. They need no lease: of two
// that renew the CA at once, the second gets a conflict.
func (s *Shared) Sync(ctx context.Context) error {
	secret := &corev1.Secret{}
	err := s.options.Client.Get(ctx, s.options.Secret, secret)
	if apierrors.IsNotFound(err) {
		return s.options.CreateSecret(ctx)
	}
	if err != nil {
		return err
	}
	ca, usable := authorityIn(secret)
	if !usable {
		return s.renew(ctx, secret)
	}
	if err := s.follow(ctx, ca); err != nil {
		return err
	}
	if dueForRenewal(ca.cert) {
		return s.renew(ctx, secret)
	}
	return nil
}

// renew writes a new CA to the Secret. A later Sync finds it there, as on every other replica.
func (s *Shared) renew(ctx context.Context, secret *corev1.Secret) error {
	ca, err := newAuthority()
	if err != nil {
		return err
	}
	certPEM, keyPEM, err := ca.encode()
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{caCertName: certPEM, caKeyName: keyPEM}
	if err := s.options.Client.Update(ctx, secret); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).Info("Made a new CA", "secret", s.options.Secret.String(), "expires", ca.cert.NotAfter)
	return nil
}

// follow has the Secret's CA registered, and starts to serve from it once that is safe.
func (s *Shared) follow(ctx context.Context, ca *authority) error {
	previous := s.inSecret.Swap(ca)
	if previous == nil || !previous.cert.Equal(ca.cert) {
		s.options.Changed()
	}
	move, err := s.shouldMoveTo(ctx, ca.cert)
	if err != nil {
		return err
	}
	if !move {
		return nil
	}
	if err := s.use(ca); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).Info("Serving a certificate from the CA", "serial", ca.cert.SerialNumber.Text(16))
	s.options.Changed()
	return nil
}

// shouldMoveTo reports whether it is time to serve from ca. It notes when it first
// finds ca registered, and counts the propagationDelay from then.
func (s *Shared) shouldMoveTo(ctx context.Context, ca *x509.Certificate) (bool, error) {
	inUse := s.issuer.Roots()
	if slices.ContainsFunc(inUse, ca.Equal) {
		return false, nil
	}
	newIsTrusted, err := s.options.Trusted(ctx, ca)
	if err != nil || !newIsTrusted {
		s.pending = nil
		return false, err
	}
	// Waiting helps only while the present certificate still works. If there is none,
	// or its CA is no longer trusted, the new CA is used at once.
	if len(inUse) == 0 {
		return true, nil
	}
	oldIsTrusted, err := s.options.Trusted(ctx, inUse[0])
	if err != nil {
		return false, err
	}
	if !oldIsTrusted {
		return true, nil
	}
	if !ca.Equal(s.pending) {
		s.pending = ca
		s.pendingSince = time.Now()
	}
	return time.Since(s.pendingSince) >= propagationDelay, nil
}

// authorityIn returns the Secret's CA, if it holds one that can sign today.
func authorityIn(secret *corev1.Secret) (ca *authority, usable bool) {
	ca, err := parseAuthority(secret.Data[caCertName], secret.Data[caKeyName])
	if err != nil || time.Now().After(ca.cert.NotAfter) {
		return nil, false
	}
	return ca, true
}
