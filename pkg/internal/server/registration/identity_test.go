package registration

import (
	"crypto/tls"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestWhomTheAPIServerTrusts(t *testing.T) {
	chain, key, err := certutil.GenerateSelfSignedCertKey("kubegraft.home.svc", nil, []string{"hook.example"})
	testenv.Must(t, err)
	serving, err := tls.X509KeyPair(chain, key)
	testenv.Must(t, err)
	ca := parseBundle(chain)[1:]
	other, _, err := certutil.GenerateSelfSignedCertKey("other", nil, nil)
	testenv.Must(t, err)

	service := func(name string, bundle []byte) *registrationv1.WebhookClientConfig {
		return &registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: "home", Name: name}, CABundle: bundle}
	}
	url := &registrationv1.WebhookClientConfig{URL: new("https://hook.example/mutate")}
	tests := map[string]struct {
		identity Identity
		config   *registrationv1.WebhookClientConfig
		want     bool
	}{
		"a certificate from a CA in the bundle":   {Identity{Serving: &serving}, service("kubegraft", chain), true},
		"one from another CA":                     {Identity{Serving: &serving}, service("kubegraft", other), false},
		"one for another Service":                 {Identity{Serving: &serving}, service("another", chain), false},
		"a Service whose bundle never came":       {Identity{Serving: &serving}, service("kubegraft", nil), false},
		"a URL that relies on the system's roots": {Identity{Serving: &serving}, url, true},
		"a URL that lacks the replica's own CA":   {Identity{Serving: &serving, Roots: ca}, url, false},
		"no certificate yet, from a trusted CA":   {Identity{Roots: ca}, service("kubegraft", chain), true},
		"no certificate yet, from another CA":     {Identity{Roots: ca}, service("kubegraft", other), false},
	}
	for name, test := range tests {
		if got := test.identity.isTrusted(test.config); got != test.want {
			t.Errorf("%s: trusted is %t", name, got)
		}
	}
}
