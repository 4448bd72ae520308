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

// settling is how long every API server is given to learn of a new CA.
const settling = 10 * time.Second

// Shared is the Source whose CA is in a Secret. Each replica issues its own
// certificate from it.
//
// A new CA takes over with no gap, whether the old one aged or its Secret was
// deleted: it is registered beside the old one, and only then do replicas use it.
type Shared struct {
	issuer
	options SharedOptions
	// stored is the CA in the Secret, which may not be in use yet.
	stored atomic.Pointer[authority]
	// next is a CA that is registered and settling, since nextSince.
	next      *x509.Certificate
	nextSince time.Time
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
	if ca := s.stored.Load(); ca != nil {
		return []*x509.Certificate{ca.cert}
	}
	return nil
}

// Sync keeps a CA in the Secret, and moves to it once that is safe. Every replica
// calls it, from one goroutine, every few seconds. They need no lease: of two
// that renew the CA at once, the second gets a conflict.
func (s *Shared) Sync(ctx context.Context) error {
	secret := &corev1.Secret{}
	if err := s.options.Client.Get(ctx, s.options.Secret, secret); apierrors.IsNotFound(err) {
		return s.options.CreateSecret(ctx)
	} else if err != nil {
		return err
	}
	ca := authorityIn(secret)
	if ca == nil {
		return s.renew(ctx, secret)
	}
	if err := s.follow(ctx, ca); err != nil || !dueForRenewal(ca.cert) {
		return err
	}
	return s.renew(ctx, secret)
}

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

func (s *Shared) follow(ctx context.Context, ca *authority) error {
	if previous := s.stored.Swap(ca); previous == nil || !previous.cert.Equal(ca.cert) {
		s.options.Changed()
	}
	if move, err := s.shouldMoveTo(ctx, ca.cert); err != nil || !move {
		return err
	}
	if err := s.use(ca); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).Info("Serving a certificate from the CA", "serial", ca.cert.SerialNumber.Text(16))
	s.options.Changed()
	return nil
}

func (s *Shared) shouldMoveTo(ctx context.Context, ca *x509.Certificate) (bool, error) {
	inUse := s.issuer.Roots()
	if slices.ContainsFunc(inUse, ca.Equal) {
		return false, nil
	}
	if trusted, err := s.options.Trusted(ctx, ca); err != nil || !trusted {
		s.next = nil
		return false, err
	}
	// Waiting helps only while the certificate in hand still works.
	if len(inUse) == 0 {
		return true, nil
	}
	if trusted, err := s.options.Trusted(ctx, inUse[0]); err != nil || !trusted {
		return err == nil, err
	}
	if !ca.Equal(s.next) {
		s.next, s.nextSince = ca, time.Now()
	}
	return time.Since(s.nextSince) >= settling, nil
}

// authorityIn returns nil if the Secret holds no CA that can sign today.
func authorityIn(secret *corev1.Secret) *authority {
	ca, err := parseAuthority(secret.Data[caCertName], secret.Data[caKeyName])
	if err != nil || time.Now().After(ca.cert.NotAfter) {
		return nil
	}
	return ca
}
