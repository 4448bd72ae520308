package rulestore

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/pkg/internal/server/lookupcache"
)

// Cluster joins a cluster's Mutations to the rules in files, and checks both
// against the cluster's CRDs and OpenAPI. It keeps no last good version of a Mutation, so a
// replica that has just started runs exactly the Mutations that the others do.
type Cluster struct {
	options ClusterOptions
	crds    *crdFinder
	state   atomic.Pointer[Snapshot]
}

// ClusterOptions are what a Cluster reads from, and whom it tells.
type ClusterOptions struct {
	Files     *Files
	Mutations *Mutations
	// Cache has the metadata of CRDs, and Live the whole of them.
	Cache, Live client.Reader
	Schemas     *discovery.Reader
	// Lookups must have Sync called whenever it has changed.
	Lookups *lookupcache.Cache
	// Changed is called, from Sync, with each new set of rules.
	Changed func(*Snapshot)
}

// NewCluster returns a Cluster that has no rules until the first Sync.
func NewCluster(options ClusterOptions) *Cluster {
	c := &Cluster{options: options, crds: &crdFinder{cache: options.Cache, live: options.Live}}
	c.state.Store(&Snapshot{})
	return c
}

// Sync compiles whatever has changed. It is called from one goroutine.
//
// If the OpenAPI cannot be read, or the Mutation CRD is not served yet, the rules run
// on what is known. Sync then returns the error, so that it is called again.
func (c *Cluster) Sync(ctx context.Context) error {
	last := c.state.Load()
	watchErr := c.options.Mutations.follow(ctx)
	isFirst := last.Set == nil
	mayLackMutations := watchErr != nil && !errors.Is(watchErr, errNotServed)
	if isFirst && mayLackMutations {
		// With no rules this replica stays unready, and leaves the requests to those that have them all.
		return watchErr
	}
	mutations := last.decode(c.options.Mutations.list())
	contents := c.options.Files.latest.Load()

	kinds := kindsInUse(contents, last, mutations)
	crds, err := c.crds.find(ctx, kinds, last.crds)
	if err != nil {
		return err
	}
	server, schemaErr := c.options.Schemas.Read(ctx, kinds)

	next := last.next(logr.FromContextOrDiscard(ctx), contents, mutations, crds, server)
	advanceErr := c.advance(ctx, last, next)
	return errors.Join(watchErr, schemaErr, advanceErr)
}

// kindsInUse includes the kinds of the last rules, since one of those may have to stay:
// in place of a bad edit to a file, or until the cache of its next version is filled.
func kindsInUse(contents *load.Files, last *Snapshot, mutations map[revision]rule.Definition) []kubeschema.GroupKind {
	kinds := rule.KindsOf(contents.Definitions)
	for _, verdict := range last.files.valid {
		kinds = append(kinds, verdict.Definition.Kinds()...)
	}
	if last.Set != nil {
		for _, inForce := range last.Set.Rules() {
			kinds = append(kinds, inForce.Definition.Kinds()...)
		}
	}
	for _, definition := range mutations {
		kinds = append(kinds, definition.Kinds()...)
	}
	return kinds
}

// advance puts the rules of next in force, if they or their caches differ from those of last.
func (c *Cluster) advance(ctx context.Context, last, next *Snapshot) error {
	if next.hasSameRules(last) && last.cacheChanges == c.options.Lookups.Changes() {
		return nil
	}
	verdicts := c.admit(ctx, last, next)
	logLookupErrors(logr.FromContextOrDiscard(ctx), last, next)
	set, err := load.RunningSet(next.catalog, next.files.withInvalid(verdicts))
	if err != nil {
		return err
	}
	next.Set = set
	c.state.Store(next)
	c.options.Changed(next)
	return nil
}

// Latest returns the outcome of the last Sync.
func (c *Cluster) Latest() *Snapshot { return c.state.Load() }

// FileErrors returns how many problems the files have as they now stand.
func (c *Cluster) FileErrors() int64 { return int64(len(c.Latest().files.problems)) }

// Errors returns how many other rules do not run, or not on all their kinds.
func (c *Cluster) Errors() int64 { return countErrors(c.Latest().verdicts()) }
