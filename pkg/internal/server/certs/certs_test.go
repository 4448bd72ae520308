package certs

import (
	"context"
	"crypto/x509"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// These tests span years, so time is synctest's and the Secret is in memory.
// test/server has the same steps against an API server.

const day = 24 * time.Hour

func verify(source Source, host string, roots []*x509.Certificate) error {
	certificate, err := source.Certificate()
	if err != nil {
		return err
	}
	pool := x509.NewCertPool()
	for _, root := range roots {
		pool.AddCert(root)
	}
	_, err = certificate.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: pool})
	return err
}

func TestLeafIsRenewedWellBeforeItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, err := SelfSigned([]string{"kubegraft.test.svc", "127.0.0.1"})
		testenv.Must(t, err)
		roots := source.Roots()
		for range 400 {
			testenv.Must(t, verify(source, "kubegraft.test.svc", roots))
			testenv.Must(t, verify(source, "127.0.0.1", roots))
			if certificate, _ := source.Certificate(); time.Until(certificate.Leaf.NotAfter) < 29*day {
				t.Fatalf("at %v the certificate expires at %v", time.Now(), certificate.Leaf.NotAfter)
			}
			time.Sleep(day)
		}
	})
}

// cluster is a Secret and a caBundle.
type cluster struct {
	client.Client
	secret  corev1.Secret
	trusted []*x509.Certificate
}

func (c *cluster) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	c.secret.DeepCopyInto(into.(*corev1.Secret))
	return nil
}

func (c *cluster) Update(_ context.Context, secret client.Object, _ ...client.UpdateOption) error {
	c.secret = *secret.(*corev1.Secret)
	return nil
}

func (c *cluster) newReplica() *Shared {
	return NewShared(SharedOptions{
		Hosts: []string{"host"}, Client: c, Changed: func() {},
		Trusted: func(_ context.Context, ca *x509.Certificate) (bool, error) {
			return slices.ContainsFunc(c.trusted, ca.Equal), nil
		},
	})
}

// start returns a replica that serves from a registered CA.
func (c *cluster) start(t *testing.T) *Shared {
	t.Helper()
	replica := c.newReplica()
	testenv.Must(t, replica.Sync(t.Context()))
	testenv.Must(t, replica.Sync(t.Context()))
	if _, err := replica.Certificate(); err == nil {
		t.Fatal("it serves from a CA that is not registered")
	}
	c.trusted = replica.Roots()
	testenv.Must(t, replica.Sync(t.Context()))
	testenv.Must(t, verify(replica, "host", c.trusted))
	return replica
}

func TestANewCAIsUsedOnlyOnceItIsRegisteredAndHasSettled(t *testing.T) {
	for name, cause := range map[string]func(*cluster){
		"the CA has aged":       func(*cluster) { time.Sleep(7 * 365 * day) },
		"the Secret is emptied": func(c *cluster) { c.secret.Data = nil },
		"the key is damaged":    func(c *cluster) { c.secret.Data[caKeyName] = []byte("damaged") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := &cluster{}
				replica := c.start(t)
				old := c.trusted
				servesFrom := func(after time.Duration, roots []*x509.Certificate) error {
					time.Sleep(after)
					testenv.Must(t, replica.Sync(t.Context()))
					return verify(replica, "host", roots)
				}

				cause(c)
				testenv.Must(t, servesFrom(0, old))
				testenv.Must(t, servesFrom(time.Hour, old))
				if replica.Roots()[0].Equal(old[0]) {
					t.Fatal("there is no new CA")
				}
				c.trusted = slices.Concat(old, replica.Roots())
				testenv.Must(t, servesFrom(0, old))
				testenv.Must(t, servesFrom(propagationDelay-time.Second, old))
				testenv.Must(t, servesFrom(time.Second, replica.Roots()))
			})
		})
	}
}

func TestAReplicaWhoseCAIsNoLongerTrustedMovesAtOnce(t *testing.T) {
	c := &cluster{}
	replica := c.start(t)
	c.secret.Data = nil
	c.start(t)
	testenv.Must(t, replica.Sync(t.Context()))
	testenv.Must(t, verify(replica, "host", c.trusted))
}

func TestAGoodCAIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{}
		c.start(t)
		time.Sleep(6 * 365 * day)
		replica := c.newReplica()
		testenv.Must(t, replica.Sync(t.Context()))
		testenv.Must(t, replica.Sync(t.Context()))
		testenv.Must(t, verify(replica, "host", c.trusted))
	})
}
