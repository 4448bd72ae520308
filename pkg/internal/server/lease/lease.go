// Package lease elects the one replica that writes the registration and status.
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
	// Acquired is called at the start of each term.
	Acquired func()

	// term is the context of the latest term, which ends when the lease is lost.
	term atomic.Pointer[context.Context]
}

// Held reports whether this replica is the writer.
func (l *Lease) Held() bool {
	term := l.term.Load()
	return term != nil && (*term).Err() == nil
}

// Campaign stands for the lease until ctx ends, and then gives it up.
func (l *Lease) Campaign(ctx context.Context, log logr.Logger) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			Client:     ownedLeases{l.Client.Leases(l.Namespace), l},
			LeaseMeta:  metav1.ObjectMeta{Namespace: l.Namespace, Name: l.Name},
			LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
		},
		LeaseDuration:   leaseDuration,
		RenewDeadline:   renewDeadline,
		RetryPeriod:     retryPeriod,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) {
				log.Info("Became the writer", "lease", l.Namespace+"/"+l.Name)
				l.term.Store(&term)
				l.Acquired()
				<-term.Done()
				log.Info("No longer the writer")
			},
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	wait.UntilWithContext(ctx, elector.Run, retryPeriod)
	return nil
}

// ownedLeases gives the Lease its owners as it is created. The election makes a
// deleted one again, even in the middle of an uninstall.
type ownedLeases struct {
	coordinationclient.LeaseInterface
	lease *Lease
}

func (o ownedLeases) Leases(string) coordinationclient.LeaseInterface { return o }

func (o ownedLeases) Create(ctx context.Context, lease *coordinationv1.Lease, options metav1.CreateOptions) (_ *coordinationv1.Lease, err error) {
	if lease.OwnerReferences, err = o.lease.Owners(ctx); err != nil {
		return nil, err
	}
	return o.LeaseInterface.Create(ctx, lease, options)
}
