package source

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

	"github.com/kubegraft/kubegraft/pkg/internal/clusterschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Cluster joins a cluster's Mutations to the rules in files, and checks both
// against the cluster's CRDs and OpenAPI. It keeps no last good version of a Mutation, so a
// replica that has just started runs exactly what the others do.
type Cluster struct {
	files   *Files
	cache   client.Reader
	crds    *crdFinder
	schemas *clusterschema.Reader
	changed func(*rule.Set)
	state   atomic.Pointer[Snapshot]
}

// Snapshot is what came of one view of the files, the Mutations and the schemas.
type Snapshot struct {
	// Set is the rules that run. It is nil until the first Sync.
	Set *rule.Set

	files     *fileRules
	crds      crdSet
	server    schema.APIServer
	catalog   *schema.Catalog
	fromFiles []verdict
	objects   map[revision]verdict
}

// verdict has a rule if that runs on any kind, and an error unless it runs on all of them.
type verdict struct {
	rule *rule.Rule
	err  error
}

// nameTakenError is the verdict on a Mutation that has the name of a rule in the files.
type nameTakenError string

func (name nameTakenError) Error() string {
	return fmt.Sprintf("the server has a preset or a rule file named %q, which runs instead; rename or remove one of them", string(name))
}

// NewCluster returns a source that calls changed, from Sync, with each new set of rules.
func NewCluster(files *Files, cache, live client.Reader, schemas *clusterschema.Reader, changed func(*rule.Set)) *Cluster {
	c := &Cluster{files: files, cache: cache, crds: &crdFinder{cache: cache, live: live}, schemas: schemas, changed: changed}
	c.state.Store(&Snapshot{})
	return c
}

// Sync compiles whatever has changed. It is called from one goroutine.
func (c *Cluster) Sync(ctx context.Context) error {
	mutations, err := listMutations(ctx, c.cache)
	if err != nil {
		return err
	}
	last, next := c.state.Load(), &Snapshot{files: c.files.good.Load(), objects: map[revision]verdict{}}
	kinds := kindsInUse(next.files.set, mutations)
	if next.crds, err = c.crds.find(ctx, kinds, last.crds); err != nil {
		return err
	}
	// Rules do not wait for the OpenAPI. They run on what is known, and the error has Sync called again.
	var schemaErr error
	next.server, schemaErr = c.schemas.Read(ctx, kinds)
	return errors.Join(schemaErr, c.advance(ctx, last, next, mutations))
}

// advance compiles the rules of next, reusing what it can of last, and puts them in force if they differ.
func (c *Cluster) advance(ctx context.Context, last, next *Snapshot, mutations []unstructured.Unstructured) (err error) {
	log := logr.FromContextOrDiscard(ctx)
	reusable := last.objects
	if next.files == last.files && maps.Equal(next.crds, last.crds) && next.server.Equal(last.server) {
		next.catalog, next.fromFiles = last.catalog, last.fromFiles
	} else {
		next.catalog, reusable = next.crds.catalog(next.server), nil
		for _, r := range next.files.set.Rules() {
			next.fromFiles = append(next.fromFiles, compile(r.Definition, next.catalog).logged(log))
		}
	}
	for i := range mutations {
		m := &mutations[i]
		v, known := reusable[revisionOf(m)]
		if !known {
			v = next.compileObject(m).logged(log)
		}
		next.objects[revisionOf(m)] = v
	}
	if next.catalog == last.catalog && sameKeys(next.objects, last.objects) {
		return nil
	}
	if next.Set, err = rule.NewSet(next.running()...); err != nil {
		return err
	}
	c.state.Store(next)
	c.changed(next.Set)
	return nil
}

// Latest returns the outcome of the last Sync.
func (c *Cluster) Latest() *Snapshot { return c.state.Load() }

// Errors returns how many rules do not run, or not on all their kinds.
func (c *Cluster) Errors() int64 {
	var count int64
	for _, v := range c.state.Load().verdicts() {
		if v.err != nil {
			count++
		}
	}
	return count
}

func (s *Snapshot) compileObject(m *unstructured.Unstructured) verdict {
	if s.files.has(m.GetName()) {
		return verdict{err: nameTakenError(m.GetName())}
	}
	return compileMutation(m, s.catalog)
}

func (s *Snapshot) verdicts() []verdict {
	return slices.AppendSeq(slices.Clone(s.fromFiles), maps.Values(s.objects))
}

func (s *Snapshot) running() []*rule.Rule {
	var rules []*rule.Rule
	for _, v := range s.verdicts() {
		if v.rule != nil {
			rules = append(rules, v.rule)
		}
	}
	return rules
}

func (v verdict) logged(log logr.Logger) verdict {
	switch {
	case v.rule == nil:
		log.Error(v.err, "A rule does not run")
	case v.err != nil:
		log.Error(v.err, "A rule does not run on all its kinds")
	}
	return v
}

func (r *fileRules) has(name string) bool {
	return slices.ContainsFunc(r.set.Rules(), func(r *rule.Rule) bool { return r.Name == name })
}

func sameKeys(a, b map[revision]verdict) bool {
	return maps.EqualFunc(a, b, func(verdict, verdict) bool { return true })
}

func kindsInUse(files *rule.Set, mutations []unstructured.Unstructured) []schema.GroupKind {
	var kinds []schema.GroupKind
	for _, r := range files.Rules() {
		kinds = append(kinds, r.Definition.Kinds()...)
	}
	for i := range mutations {
		kinds = append(kinds, kindsOf(&mutations[i])...)
	}
	return kinds
}
