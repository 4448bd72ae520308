package registration

import (
	"crypto/x509"
	"slices"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/server/certs"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestEachReplicaAddsItsCAAndDropsOthersOnlyAfterTheOverlap(t *testing.T) {
	newRoots := func() []*x509.Certificate {
		source, err := certs.SelfSigned([]string{"host"})
		testenv.Must(t, err)
		return source.Roots()
	}
	old, next := newRoots(), newRoots()
	both, reversed := slices.Concat(old, next), slices.Concat(next, old)

	var a, b foreignCAs
	config, now := &registrationv1.WebhookClientConfig{CABundle: []byte("not PEM")}, time.Now()
	for _, step := range []struct {
		what        string
		after       time.Duration
		replica     *foreignCAs
		roots, want []*x509.Certificate
	}{
		{"a damaged bundle is replaced", 0, &a, old, old},
		{"another replica has a new CA", time.Hour, &b, next, both},
		{"the first leaves it alone", 0, &a, old, both},
		{"the overlap is nearly over", overlap - time.Second, &b, next, both},
		{"the overlap is over", time.Second, &b, next, next},
		{"a replica that lags puts its CA back", -time.Second, &a, old, reversed},
		{"which begins a new overlap", time.Second, &b, next, reversed},
		{"it catches up", 0, &a, next, reversed},
		{"and the old CA goes", overlap, &a, next, next},
	} {
		now = now.Add(step.after)
		testenv.Must(t, step.replica.update([]*registrationv1.WebhookClientConfig{config}, step.roots, now))
		if got := parseBundle(config.CABundle); !slices.EqualFunc(got, step.want, (*x509.Certificate).Equal) {
			t.Fatalf("%s: the bundle has %d CAs, want these %d", step.what, len(got), len(step.want))
		}
	}
}
