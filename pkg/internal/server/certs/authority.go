// Package certs provides the serving certificate: from files, from a CA that
// lives and dies with the process, or from one that replicas share in a Secret.
package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	leafLifetime = 90 * 24 * time.Hour
	// clockSkew is how far the API server's clock may lag behind ours.
	clockSkew = time.Hour
)

// Source provides the certificate to serve.
type Source interface {
	// Certificate returns an error until there is one.
	Certificate() (*tls.Certificate, error)
	// Roots returns the CAs that clients should trust, or nil if they are not known.
	Roots() []*x509.Certificate
}

// authority is a CA and its key.
type authority struct {
	cert *x509.Certificate
	key  crypto.PrivateKey
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	config := certutil.Config{CommonName: "kubegraft-ca", NotBefore: time.Now().Add(-clockSkew)}
	cert, err := certutil.NewSelfSignedCACert(config, key)
	if err != nil {
		return nil, err
	}
	return &authority{cert: cert, key: key}, nil
}

func parseAuthority(certPEM, keyPEM []byte) (*authority, error) {
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, err
	}
	if !pair.Leaf.IsCA {
		return nil, errors.New("the certificate is not a CA's")
	}
	return &authority{cert: pair.Leaf, key: pair.PrivateKey}, nil
}

func (a *authority) encode() (certPEM, keyPEM []byte, err error) {
	certPEM, err = certutil.EncodeCertificates(a.cert)
	if err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(a.key)
	return certPEM, keyPEM, err
}

// issue makes a serving certificate for hosts, which are names or addresses.
func (a *authority) issue(hosts []string) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "kubegraft"},
		NotBefore:   time.Now().Add(-clockSkew),
		NotAfter:    time.Now().Add(leafLifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key)
	if err != nil {
		return nil, fmt.Errorf("issue a certificate for %v: %w", hosts, err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, nil
}

// dueForRenewal reports whether less than a third of a certificate's life is left.
func dueForRenewal(cert *x509.Certificate) bool {
	lifetime := cert.NotAfter.Sub(cert.NotBefore)
	return time.Until(cert.NotAfter) < lifetime/3
}
