package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/testenv"
)

// servesFrom checks that a replica's certificate is for the Service, and from ca.
func (p *replica) servesFrom(ca []byte) error {
	roots, err := certutil.NewPoolFromBytes(ca)
	if err != nil {
		return err
	}
	connection, err := tls.Dial("tcp", p.webhook, &tls.Config{RootCAs: roots, ServerName: name + "." + home + ".svc"})
	if err != nil {
		return err
	}
	return connection.Close()
}

func TestNoWriteIsMissed(t *testing.T) {
	r := install(t, "shutdownDelaySeconds: 2\nrules: {stamp: "+stamp(configMaps, "seen", "it")+"}")
	replicas := []*replica{r.start(), r.start()}
	write := func() error { return admitted(configMap("default", nil), "seen", "it") }
	testenv.Eventually(t, write)

	t.Run("while the Secret is deleted and a new CA takes over", func(t *testing.T) {
		old, secret := caSecret(), caSecret()
		testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(old), old))
		testenv.Throughout(t, write, func() {
			remove(t, old)
			testenv.Eventually(t, func() error {
				// Every handshake must succeed, not only those that the API server happens to make.
				for _, p := range replicas {
					testenv.Must(t, p.servesFrom(registration(t).Webhooks[0].ClientConfig.CABundle))
				}
				if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(secret), secret); err != nil {
					return err
				}
				return errors.Join(replicas[0].servesFrom(secret.Data["ca.crt"]), replicas[1].servesFrom(secret.Data["ca.crt"]))
			})
		})
		if got, want := string(registration(t).Webhooks[0].ClientConfig.CABundle), string(old.Data["ca.crt"])+string(secret.Data["ca.crt"]); got != want {
			t.Errorf("caBundle is not the old CA and the new:\n%s", got)
		}
	})

	t.Run("while the lease is lost", func(t *testing.T) {
		testenv.Throughout(t, write, func() {
			// A holder that never renews: the writer must give up, and someone stand again.
			testenv.Must(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
				lease := leaseObject()
				testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
				lease.Spec.HolderIdentity, lease.Spec.RenewTime = new("gone"), new(metav1.NowMicro())
				return cluster.Client.Update(t.Context(), lease)
			}))
			testenv.Eventually(t, func() error {
				lease := leaseObject()
				testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
				if *lease.Spec.HolderIdentity == "gone" {
					return errors.New("no replica has taken the lease back")
				}
				return nil
			})
			testenv.Must(t, apply(t, mutation(t, "after", stamp("{kinds: [Secret]}", "a", "b"))))
			awaitReason(t, "after", "Running")
		})
		testenv.Must(t, errors.Join(replicas[0].ready(), replicas[1].ready()))
	})

	t.Run("while the replicas are replaced", func(t *testing.T) {
		testenv.Throughout(t, write, func() {
			for _, old := range replicas {
				r.start()
				old.terminate(t)
			}
		})
	})

	t.Run("and what the server made goes with the Deployment", func(t *testing.T) {
		for _, object := range []client.Object{caSecret(), leaseObject()} {
			testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
			if owners := object.GetOwnerReferences(); len(owners) != 1 || owners[0].UID != r.deployment().UID {
				t.Errorf("%T is owned by %v", object, owners)
			}
		}
	})
}

func TestOwnSecret(t *testing.T) {
	r := install(t, "certificates: {existingSecret: own}\nrules: {stamp: "+stamp(configMaps, "seen", "it")+"}")
	mount := func() []byte {
		chain, key, err := certutil.GenerateSelfSignedCertKey(name+"."+home+".svc", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
		testenv.Must(t, err)
		for file, text := range map[string][]byte{"tls.crt": chain, "tls.key": key, "ca.crt": chain} {
			testenv.WriteFile(t, filepath.Join(r.mount, "tls", file), string(text))
		}
		return chain
	}
	first := mount()
	p := r.start()
	awaitAdmitted(t, configMap("default", nil), "seen", "it")

	second := mount()
	testenv.Eventually(t, func() error {
		bundle := string(registration(t).Webhooks[0].ClientConfig.CABundle)
		if !strings.Contains(bundle, string(first)) || !strings.Contains(bundle, string(second)) {
			return fmt.Errorf("caBundle lacks one of the CAs:\n%s", bundle)
		}
		return p.servesFrom(second)
	})
}
