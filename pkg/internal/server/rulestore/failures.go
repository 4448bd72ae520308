package rulestore

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
)

// A rule may fail on every Pod of a large cluster, and each write of a status goes
// to etcd and to every watcher. So a replica writes in rounds, and only so much in each.
const (
	roundInterval     = 5 * time.Second
	roundTimeout      = 30 * time.Second
	maxWritesPerRound = 10
)

// Failures puts the latest failure of each Mutation in its status. Every replica has
// one, because only the replica that answered a request knows what happened in it.
type Failures struct {
	mutations *Mutations
	writer    client.StatusWriter
	log       logr.Logger

	mu sync.Mutex
	// unwritten has the latest failure of each Mutation, until it is in the status.
	unwritten map[revision]*v1alpha1.Failure
}

// NewFailures returns a Failures that writes nothing until it is started.
func NewFailures(mutations *Mutations, writer client.StatusWriter, log logr.Logger) *Failures {
	return &Failures{mutations: mutations, writer: writer, log: log, unwritten: map[revision]*v1alpha1.Failure{}}
}

// Note remembers the failures in a result, which the rules of snapshot gave. It does no I/O.
func (f *Failures) Note(snapshot *Snapshot, request *admissionv1.AdmissionRequest, result engine.Result) {
	// The registration promises the API server that a dry run has no side effects.
	if ptr.Deref(request.DryRun, false) {
		return
	}
	for _, trace := range result.Trace {
		if trace.Outcome != engine.Failed {
			continue
		}
		mutation, isMutation := snapshot.running[trace.Rule]
		if !isMutation {
			continue
		}
		failure := &v1alpha1.Failure{
			Time:               metav1.Now().Rfc3339Copy(),
			Cause:              fmt.Sprintf("%.*s", maxMessage, trace.Cause),
			Kind:               clipName(request.Kind.Kind),
			Namespace:          clipName(request.Namespace),
			Name:               clipName(request.Name),
			GenerateName:       clipName(result.GenerateName),
			ObservedGeneration: mutation.generation,
		}
		f.mu.Lock()
		f.unwritten[mutation] = failure
		f.mu.Unlock()
	}
}

// clipName cuts a name to the longest that is valid. The API server validates only after it has called us.
func clipName(name string) string {
	return fmt.Sprintf("%.*s", validation.DNS1123SubdomainMaxLength, name)
}

// Start writes what has been noted, until ctx ends.
func (f *Failures) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		round, cancel := context.WithTimeout(ctx, roundTimeout)
		defer cancel()
		if err := f.writeRound(round); err != nil && ctx.Err() == nil {
			f.log.Error(err, "Could not put a rule's failure in its status")
		}
	}, roundInterval)
	return nil
}

func (f *Failures) writeRound(ctx context.Context) error {
	var errs []error
	for mutation, failure := range f.nextRound() {
		err := f.write(ctx, mutation, failure)
		if err == nil {
			f.forget(mutation, failure)
		} else if !apierrors.IsConflict(err) { // A conflict only means that the watch was behind.
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// nextRound picks in a map's random order, so that no Mutation is passed over for good.
func (f *Failures) nextRound() map[revision]*v1alpha1.Failure {
	f.mu.Lock()
	defer f.mu.Unlock()
	round := map[revision]*v1alpha1.Failure{}
	for mutation, failure := range f.unwritten {
		if len(round) == maxWritesPerRound {
			break
		}
		round[mutation] = failure
	}
	return round
}

// write does nothing if the spec that failed has since been changed or deleted.
func (f *Failures) write(ctx context.Context, mutation revision, failure *v1alpha1.Failure) error {
	for _, m := range f.mutations.list() {
		if revisionOf(m) != mutation {
			continue
		}
		return editStatus(ctx, f.writer, m, func(status *v1alpha1.MutationStatus) {
			// Another replica may have written a later one.
			if status.LastFailure == nil || !failure.Time.Before(&status.LastFailure.Time) {
				status.LastFailure = failure
			}
		})
	}
	return nil
}

// forget keeps a later failure that was noted while this one was being written.
func (f *Failures) forget(mutation revision, written *v1alpha1.Failure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.unwritten[mutation] == written {
		delete(f.unwritten, mutation)
	}
}
