package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// writeCertificate uses a P-256 key, as the server's own certificates and the
// chart's do. A handshake with an RSA key would cost more than a review.
func (b *bench) writeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().AddDate(1, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	certificateText, certificateErr := certutil.EncodeCertificates(&x509.Certificate{Raw: signed})
	keyText, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	return errors.Join(certificateErr, keyErr,
		os.WriteFile(filepath.Join(b.dir, "tls.crt"), certificateText, 0o600),
		os.WriteFile(filepath.Join(b.dir, "tls.key"), keyText, 0o600))
}
