//go:build !unit

package lease

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/util/retry"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var deployment = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", Name: "kubegraft", UID: "1"}}

// election is a namespace in which replicas stand for one Lease.
type election struct {
	t         *testing.T
	client    coordinationclient.LeasesGetter
	namespace string
}

type replica struct {
	Lease
	terms atomic.Int64
	// stop returns when the replica's campaign has ended.
	stop func()
}

func (e election) start(owners func(context.Context) ([]metav1.OwnerReference, error)) *replica {
	r := &replica{}
	r.Lease = Lease{Client: e.client, Namespace: e.namespace, Name: "kubegraft", Owners: owners, Acquired: func() { r.terms.Add(1) }}
	ctx, cancel := context.WithCancel(e.t.Context())
	var campaign sync.WaitGroup
	campaign.Go(func() {
		if err := r.Campaign(ctx, logr.Discard()); err != nil {
			e.t.Error(err)
		}
	})
	r.stop = func() {
		cancel()
		campaign.Wait()
	}
	e.t.Cleanup(r.stop)
	return r
}

func knownOwners(context.Context) ([]metav1.OwnerReference, error) { return deployment, nil }

func (e election) await(r *replica, leader bool, terms int64) {
	e.t.Helper()
	testenv.Eventually(e.t, func() error {
		if r.IsLeader() != leader || r.terms.Load() != terms {
			return fmt.Errorf("leader is %t after %d terms, want %t after %d", r.IsLeader(), r.terms.Load(), leader, terms)
		}
		return nil
	})
}

func (e election) leases() coordinationclient.LeaseInterface { return e.client.Leases(e.namespace) }

// stored waits until there is a Lease.
func (e election) stored() *coordinationv1.Lease {
	e.t.Helper()
	var lease *coordinationv1.Lease
	testenv.Eventually(e.t, func() error {
		var err error
		lease, err = e.leases().Get(e.t.Context(), "kubegraft", metav1.GetOptions{})
		return err
	})
	return lease
}

// giveTo makes someone else the holder for an hour, or no one if identity is empty.
func (e election) giveTo(identity string) {
	e.t.Helper()
	testenv.Must(e.t, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		lease := e.stored()
		lease.Spec.HolderIdentity = &identity
		lease.Spec.LeaseDurationSeconds = new(int32(3600))
		_, err := e.leases().Update(e.t.Context(), lease, metav1.UpdateOptions{})
		return err
	}))
}

func (e election) wantOwners() {
	e.t.Helper()
	if diff := cmp.Diff(deployment, e.stored().OwnerReferences); diff != "" {
		e.t.Errorf("the Lease's owners (-want +got):\n%s", diff)
	}
}

func TestElection(t *testing.T) {
	cluster := testenv.StartCluster(t, testenv.Options{})
	client, err := coordinationclient.NewForConfig(cluster.Config)
	testenv.Must(t, err)
	newElection := func(t *testing.T) election {
		t.Parallel()
		return election{t: t, client: client, namespace: cluster.Namespace(t, nil)}
	}

	t.Run("a leader that stops hands over at once", func(t *testing.T) {
		e := newElection(t)
		first := e.start(knownOwners)
		e.await(first, true, 1)
		firstIdentity := *e.stored().Spec.HolderIdentity
		second := e.start(knownOwners)

		// The second replica has had its chance by the time that the first has renewed twice.
		for range 2 {
			renewed := e.stored().Spec.RenewTime
			testenv.Eventually(t, func() error {
				if e.stored().Spec.RenewTime.Equal(renewed) {
					return errors.New("the Lease has not been renewed")
				}
				return nil
			})
		}
		e.await(first, true, 1)
		e.await(second, false, 0)

		first.stop()
		if first.IsLeader() || *e.stored().Spec.HolderIdentity == firstIdentity {
			t.Error("the replica that stopped has not given up the lease")
		}
		e.await(second, true, 1)
	})

	t.Run("a leader that loses the lease stands again", func(t *testing.T) {
		e := newElection(t)
		r := e.start(knownOwners)
		e.await(r, true, 1)
		e.giveTo("another")
		e.await(r, false, 1)
		e.giveTo("")
		e.await(r, true, 2)
	})

	t.Run("a Lease that is deleted is made again with its owners", func(t *testing.T) {
		e := newElection(t)
		e.await(e.start(knownOwners), true, 1)
		e.wantOwners()
		testenv.Must(t, e.leases().Delete(t.Context(), "kubegraft", metav1.DeleteOptions{}))
		e.wantOwners()
	})

	t.Run("no Lease is made until its owners are known", func(t *testing.T) {
		e := newElection(t)
		var calls atomic.Int64
		r := e.start(func(context.Context) ([]metav1.OwnerReference, error) {
			if calls.Add(1) == 1 {
				return nil, errors.New("the Deployment cannot be read")
			}
			return deployment, nil
		})
		e.await(r, true, 1)
		e.wantOwners()
	})
}
