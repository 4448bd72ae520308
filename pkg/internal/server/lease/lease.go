// Package lease elects the leader: the one replica that writes the registration and status.
//
// The manager's own election stops the process when the lease is lost. A
// replica that loses this one goes on serving, and stands again.
package lease

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// The timing that Kubernetes' own controllers use.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
)

// Lease is one replica's candidacy.
type Lease struct {
	Client          coordinationclient.LeasesGetter
	Namespace, Name string
	// Owners returns the owners to give the Lease, whenever it has to be created.
	Owners func(context.Context) ([]metav1.OwnerReference, error)
	// Acquired is called each time that this replica becomes the leader.
	Acquired func()

	// term is the context of this replica's latest term as the leader, which ends when the
	// lease is lost. It is nil until the first term.
	term atomic.Pointer[context.Context]
}

// IsLeader reports whether this replica is the leader now.
func (l *Lease) IsLeader() bool {
	term := l.term.Load()
	return term != nil && (*term).Err() == nil
}

// Campaign stands for election until ctx ends. A leader then gives up the lease, so
// that another replica need not wait for it to expire.
func (l *Lease) Campaign(ctx context.Context, log logr.Logger) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			Client:     ownedLeases{LeaseInterface: l.Client.Leases(l.Namespace), owners: l.Owners},
			LeaseMeta:  metav1.ObjectMeta{Namespace: l.Namespace, Name: l.Name},
			LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
		},
		LeaseDuration:   leaseDuration,
		RenewDeadline:   renewDeadline,
		RetryPeriod:     retryPeriod,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { l.lead(term, log) },
			// This is called even on a replica that never led, so lead waits for the end of its term instead.
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	// Run returns when the lease is lost, and is called again to stand in the next election.
	wait.UntilWithContext(ctx, elector.Run, retryPeriod)
	return nil
}

// lead returns when a term ends.
func (l *Lease) lead(term context.Context, log logr.Logger) {
	log.Info("Became the writer", "lease", l.Namespace+"/"+l.Name)
	l.term.Store(&term)
	l.Acquired()
	<-term.Done()
	log.Info("No longer the writer")
}

// ownedLeases gives the Lease its owners as it is created. The election makes a
// deleted one again, even in the middle of an uninstall, and with no owner it would stay for good.
type ownedLeases struct {
	coordinationclient.LeaseInterface
	owners func(context.Context) ([]metav1.OwnerReference, error)
}

func (o ownedLeases) Leases(string) coordinationclient.LeaseInterface { return o }

func (o ownedLeases) Create(ctx context.Context, lease *coordinationv1.Lease, options metav1.CreateOptions) (*coordinationv1.Lease, error) {
	owners, err := o.owners(ctx)
	if err != nil {
		return nil, err
	}
	lease.OwnerReferences = owners
	return o.LeaseInterface.Create(ctx, lease, options)
}
