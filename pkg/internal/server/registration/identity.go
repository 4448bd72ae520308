package registration

import (
	"crypto/tls"
	"crypto/x509"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
)

// Identity is what a replica shows the API server.
type Identity struct {
	// Serving is nil until the replica has a certificate.
	Serving *tls.Certificate
	// Roots are its CAs, or nil if it does not know them and leaves caBundle to someone else.
	Roots []*x509.Certificate
}

// Known reports whether there is anything yet to compare with a caBundle.
func (i Identity) Known() bool { return i.Serving != nil || i.Roots != nil }

// isTrusted reports whether the API server accepts the replica, as far as that can be told from here.
func (i Identity) isTrusted(config *registrationv1.WebhookClientConfig) bool {
	if i.Serving == nil {
		// The replica issues a certificate as soon as it sees its CA in the bundle.
		return slices.ContainsFunc(i.Roots, func(root *x509.Certificate) bool { return bundleContains(config, root) })
	}
	if config.URL != nil && len(config.CABundle) == 0 && i.Roots == nil {
		// With no caBundle the API server uses its machine's roots, which are not known here,
		// so a URL gets the benefit of the doubt. A Service does not: no public CA signs for
		// its name, so an empty bundle there is one that was never filled in.
		return true
	}
	return verify(i.Serving, config, nil) == nil
}
