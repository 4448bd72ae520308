package registration

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"slices"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// overlap is how long a CA stays trusted beside its successor. It outlasts a
// rollout, a replica's move to a new CA, and the kubelet's refresh of a Secret.
const overlap = 10 * time.Minute

// Trust has the API server trust roots, and in time nothing else. With no roots
// it leaves caBundle to someone else.
//
// Every replica calls it, from one goroutine, with its own roots. If only the leader
// did, a rollout to a new CA would never end: the new replica is not ready until its
// CA is trusted, and the old one stays the leader until the new one is ready.
func (r *Registrar) Trust(ctx context.Context, roots []*x509.Certificate) error {
	if roots == nil {
		return nil
	}
	stored, err := r.read(ctx)
	if err != nil {
		return err
	}
	want := stored.deepCopy()
	if err := r.foreign.update(want.clientConfigs(), roots, time.Now()); err != nil {
		return err
	}
	mutatingErr := r.patch(ctx, stored.mutating, want.mutating)
	validatingErr := r.patch(ctx, stored.validating, want.validating)
	return errors.Join(client.IgnoreNotFound(mutatingErr), client.IgnoreNotFound(validatingErr))
}

// Trusts reports whether every webhook of ours has ca in its caBundle.
func (r *Registrar) Trusts(ctx context.Context, ca *x509.Certificate) (bool, error) {
	stored, err := r.read(ctx)
	if err != nil {
		return false, err
	}
	for _, config := range stored.clientConfigs() {
		if !bundleContains(config, ca) {
			return false, nil
		}
	}
	return true, nil
}

func bundleContains(config *registrationv1.WebhookClientConfig, ca *x509.Certificate) bool {
	return slices.ContainsFunc(parseBundle(config.CABundle), ca.Equal)
}

// Verify checks a serving certificate as the API server will, once it trusts
// roots as well. Under failurePolicy Ignore, nothing else shows that it is wrong.
func (r *Registrar) Verify(ctx context.Context, serving *tls.Certificate, roots []*x509.Certificate) error {
	stored, err := r.read(ctx)
	if err != nil {
		return err
	}
	for _, config := range stored.clientConfigs() {
		if err := verify(serving, config, roots); err != nil {
			return err
		}
	}
	return nil
}

func verify(serving *tls.Certificate, config *registrationv1.WebhookClientConfig, extraRoots []*x509.Certificate) error {
	options := x509.VerifyOptions{DNSName: hostOf(config), Intermediates: x509.NewCertPool(), Roots: x509.NewCertPool()}
	for _, der := range serving.Certificate[1:] {
		if cert, err := x509.ParseCertificate(der); err == nil {
			options.Intermediates.AddCert(cert)
		}
	}
	for _, root := range slices.Concat(extraRoots, parseBundle(config.CABundle)) {
		options.Roots.AddCert(root)
	}
	_, err := serving.Leaf.Verify(options)
	return err
}

func hostOf(config *registrationv1.WebhookClientConfig) string {
	if service := config.Service; service != nil {
		return service.Name + "." + service.Namespace + ".svc"
	}
	address, _ := url.Parse(*config.URL) // The API server has checked it.
	return address.Hostname()
}

// foreignCAs has the time since which each registered CA has not been among this
// replica's roots. A new replica starts the clock again, which only lengthens the overlap.
type foreignCAs map[string]time.Time

// update adds roots to each caBundle, and drops the CAs whose overlap is over.
//
// A CA that is dropped is also forgotten. If a replica still needs it and puts it back,
// it gets a whole new overlap.
func (f *foreignCAs) update(configs []*registrationv1.WebhookClientConfig, roots []*x509.Certificate, now time.Time) error {
	stillForeign := foreignCAs{}
	for _, config := range configs {
		var trusted []*x509.Certificate
		for _, ca := range parseBundle(config.CABundle) {
			if slices.ContainsFunc(roots, ca.Equal) {
				trusted = append(trusted, ca)
				continue
			}
			since, known := (*f)[string(ca.Raw)]
			if !known {
				since = now
			}
			if now.Sub(since) < overlap {
				trusted = append(trusted, ca)
				stillForeign[string(ca.Raw)] = since
			}
		}
		for _, root := range roots {
			if !slices.ContainsFunc(trusted, root.Equal) {
				trusted = append(trusted, root)
			}
		}
		bundle, err := certutil.EncodeCertificates(trusted...)
		if err != nil {
			return err
		}
		config.CABundle = bundle
	}
	*f = stillForeign
	return nil
}

func parseBundle(text []byte) []*x509.Certificate {
	trusted, err := certutil.ParseCertsPEM(text)
	if err != nil {
		return nil // An empty or damaged bundle trusts no one.
	}
	return trusted
}
