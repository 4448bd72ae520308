package registration

import (
	"crypto/x509"
	"slices"
	"testing"
	"time"

	"github.com/kubegraft/kubegraft/pkg/internal/certs"
	"github.com/kubegraft/kubegraft/test/testenv"
)

func TestAnOldCAIsTrustedForTheOverlapAfterItsSuccessorIsRegistered(t *testing.T) {
	newRoots := func() []*x509.Certificate {
		source, err := certs.SelfSigned([]string{"host"})
		testenv.Must(t, err)
		return source.Roots()
	}
	old, next := newRoots(), newRoots()
	both := slices.Concat(old, next)

	var writer rotation
	registered, now := []byte("not PEM"), time.Now()
	for i, step := range []struct {
		after       time.Duration
		roots, want []*x509.Certificate
		writeFails  bool
	}{
		{roots: old, want: old},
		{after: time.Hour, roots: next, want: both, writeFails: true},
		{after: time.Hour, roots: next, want: both},
		{after: overlap - time.Second, roots: next, want: both},
		{after: time.Second, roots: next, want: next},
	} {
		now = now.Add(step.after)
		got, err := bundle(registered, step.roots, writer.overlaps(step.roots, now))
		testenv.Must(t, err)
		if !slices.EqualFunc(parseBundle(got), step.want, (*x509.Certificate).Equal) {
			t.Fatalf("step %d: the bundle has %d CAs, want these %d", i, len(parseBundle(got)), len(step.want))
		}
		if !step.writeFails {
			registered = got
			writer.published(step.roots, now)
		}
	}
}
