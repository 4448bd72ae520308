package registration

import (
	"crypto/x509"
	"slices"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

// overlap is how long a CA stays trusted beside its successor. It outlasts both
// a replica's move to a new CA and the kubelet's refresh of a mounted Secret.
const overlap = 10 * time.Minute

// rotation remembers since when the present roots have been registered. A new
// writer starts the clock again, which only ever lengthens the overlap.
type rotation struct {
	roots []*x509.Certificate
	since time.Time
}

func (r *rotation) published(roots []*x509.Certificate, now time.Time) {
	if !r.has(roots) {
		r.roots, r.since = roots, now
	}
}

// overlaps reports whether a replica may still be serving from an earlier CA.
func (r *rotation) overlaps(roots []*x509.Certificate, now time.Time) bool {
	return !r.has(roots) || now.Sub(r.since) < overlap
}

func (r *rotation) has(roots []*x509.Certificate) bool {
	return slices.EqualFunc(r.roots, roots, (*x509.Certificate).Equal)
}

// bundle returns a caBundle with roots and, if keepOld, whatever current holds besides.
func bundle(current []byte, roots []*x509.Certificate, keepOld bool) ([]byte, error) {
	var trusted []*x509.Certificate
	if keepOld {
		trusted = parseBundle(current)
	}
	for _, root := range roots {
		if !slices.ContainsFunc(trusted, root.Equal) {
			trusted = append(trusted, root)
		}
	}
	return certutil.EncodeCertificates(trusted...)
}

func parseBundle(text []byte) []*x509.Certificate {
	trusted, err := certutil.ParseCertsPEM(text)
	if err != nil {
		return nil // An empty or damaged bundle trusts no one.
	}
	return trusted
}
