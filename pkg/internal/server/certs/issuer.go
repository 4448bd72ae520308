package certs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"sync"
)

// issuer is the Source that issues its own certificate from a CA, and renews it
// when it is due. The certificate's key never leaves memory.
type issuer struct {
	hosts []string

	mu   sync.Mutex
	ca   *authority
	leaf *tls.Certificate
}

// SelfSigned returns a Source for hosts with a new CA of its own.
func SelfSigned(hosts []string) (Source, error) {
	ca, err := newAuthority()
	if err != nil {
		return nil, err
	}
	source := &issuer{hosts: hosts}
	err = source.use(ca)
	return source, err
}

// use switches to a CA, and to a new certificate from it.
func (i *issuer) use(ca *authority) error {
	leaf, err := ca.issue(i.hosts)
	if err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.ca = ca
	i.leaf = leaf
	return nil
}

func (i *issuer) Certificate() (*tls.Certificate, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.ca == nil {
		return nil, errors.New("no CA is registered yet")
	}
	if dueForRenewal(i.leaf.Leaf) {
		leaf, err := i.ca.issue(i.hosts)
		if err != nil {
			return nil, err
		}
		i.leaf = leaf
	}
	return i.leaf, nil
}

func (i *issuer) Roots() []*x509.Certificate {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.ca == nil {
		return nil
	}
	return []*x509.Certificate{i.ca.cert}
}
