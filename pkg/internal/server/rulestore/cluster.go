package rulestore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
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
	// Changed is called, from Sync, with each new set of rules.
	Changed func(*Snapshot)
}

// Snapshot is what came of one view of the files, the Mutations and the schemas.
type Snapshot struct {
	// Set is the rules that run. It is nil until the first Sync.
	Set *rule.Set

	crds    crdSet
	server  kubeschema.APIServer
	catalog *kubeschema.Catalog
	files   fileRules
	objects map[revision]verdict
	// running has, by name, the Mutations among the rules of Set.
	running map[string]revision
}

// nameTakenError is the verdict on a Mutation that has the name of a rule in the files.
type nameTakenError string

func (name nameTakenError) Error() string {
	return fmt.Sprintf("the server has a preset or a rule file named %q, which runs instead; rename or remove one of them", string(name))
}

// NewCluster returns a source that has no rules until the first Sync.
func NewCluster(options ClusterOptions) *Cluster {
	c := &Cluster{options: options, crds: &crdFinder{cache: options.Cache, live: options.Live}}
	c.state.Store(&Snapshot{})
	return c
}

// Sync compiles whatever has changed. It is called from one goroutine.
//
// Rules wait neither for the OpenAPI nor for the Mutation CRD to be served. They
// run on what is known, and the error has Sync called again.
func (c *Cluster) Sync(ctx context.Context) error {
	last := c.state.Load()
	watchErr := c.options.Mutations.follow(ctx)
	// A new replica that cannot read Mutations that exist must leave the work to the others.
	if last.Set == nil && watchErr != nil && !errors.Is(watchErr, errNotServed) {
		return watchErr
	}
	mutations := c.options.Mutations.list()
	contents := c.options.Files.latest.Load()

	kinds := kindsInUse(contents, last.files, mutations)
	crds, err := c.crds.find(ctx, kinds, last.crds)
	if err != nil {
		return err
	}
	server, schemaErr := c.options.Schemas.Read(ctx, kinds)

	next := &Snapshot{crds: crds, server: server, objects: map[revision]verdict{}, running: map[string]revision{}}
	next.compile(logr.FromContextOrDiscard(ctx), last, contents, mutations)
	return errors.Join(watchErr, schemaErr, c.advance(last, next))
}

// compile fills in the verdicts, and reuses those of last that still hold.
func (s *Snapshot) compile(log logr.Logger, last *Snapshot, contents *fileContents, mutations []*unstructured.Unstructured) {
	var reusable map[revision]verdict
	if contents == last.files.contents && maps.Equal(s.crds, last.crds) && s.server.Equal(last.server) {
		s.catalog, s.files, reusable = last.catalog, last.files, last.objects
	} else {
		s.catalog = s.crds.catalog(s.server)
		s.files = compileFiles(log, contents, last.files, func(d rule.Definition) verdict { return compile(d, s.catalog) })
		s.files.logProblems(log)
	}
	for _, m := range mutations {
		v, known := reusable[revisionOf(m)]
		if !known {
			v = s.compileObject(m)
			v.log(log)
		}
		s.objects[revisionOf(m)] = v
		if v.rule != nil {
			s.running[m.GetName()] = revisionOf(m)
		}
	}
}

func (s *Snapshot) compileObject(m *unstructured.Unstructured) verdict {
	if s.files.has(m.GetName()) {
		return verdict{err: nameTakenError(m.GetName())}
	}
	return compileMutation(m, s.catalog)
}

// advance puts the rules of next in force, if they differ from those of last.
func (c *Cluster) advance(last, next *Snapshot) (err error) {
	if next.catalog == last.catalog && sameKeys(next.objects, last.objects) {
		return nil
	}
	if next.Set, err = runningSet(next.catalog, next.verdicts()); err != nil {
		return err
	}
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

func (s *Snapshot) verdicts() []verdict {
	return slices.AppendSeq(s.files.verdicts(), maps.Values(s.objects))
}

func sameKeys(a, b map[revision]verdict) bool {
	return maps.EqualFunc(a, b, func(verdict, verdict) bool { return true })
}

// kindsInUse includes the kinds of the last rules from files, since one of those may have to stay.
func kindsInUse(contents *fileContents, last fileRules, mutations []*unstructured.Unstructured) []kubeschema.GroupKind {
	kinds := rule.KindsOf(contents.definitions)
	for _, r := range last.byName {
		kinds = append(kinds, r.definition.Kinds()...)
	}
	for _, m := range mutations {
		kinds = append(kinds, kindsOf(m)...)
	}
	return kinds
}
