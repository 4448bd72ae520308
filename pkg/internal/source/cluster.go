package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Cluster joins a cluster's Mutations to the rules in files, and checks both
// against the cluster's CRDs. It keeps no last good version of a Mutation, so a
// replica that has just started runs exactly what the others do.
type Cluster struct {
	files   *Files
	cache   client.Reader
	crds    *crdFinder
	changed func(*rule.Set)
	state   atomic.Pointer[Snapshot]
}

// Snapshot is what came of one view of the files, the Mutations and the CRDs.
type Snapshot struct {
	// Set is the rules that run. It is nil until the first Sync.
	Set *rule.Set

	files     *fileRules
	crds      crdSet
	catalog   *schema.Catalog
	fromFiles []verdict
	objects   map[revision]verdict
}

// verdict is a rule that runs, or the reason that it does not.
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
func NewCluster(files *Files, cache, live client.Reader, changed func(*rule.Set)) *Cluster {
	c := &Cluster{files: files, cache: cache, crds: &crdFinder{cache: cache, live: live}, changed: changed}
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
	if next.crds, err = c.crds.find(ctx, kindsInUse(next.files.set, mutations), last.crds); err != nil {
		return err
	}
	log := logr.FromContextOrDiscard(ctx)
	reusable := last.objects
	if next.files == last.files && maps.Equal(next.crds, last.crds) {
		next.catalog, next.fromFiles = last.catalog, last.fromFiles
	} else {
		next.catalog, reusable = next.crds.catalog(), nil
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

// Errors returns how many rules do not run.
func (c *Cluster) Errors() int64 {
	state := c.state.Load()
	return int64(len(state.fromFiles) + len(state.objects) - len(state.running()))
}

func (s *Snapshot) compileObject(m *unstructured.Unstructured) verdict {
	if s.files.has(m.GetName()) {
		return verdict{err: nameTakenError(m.GetName())}
	}
	return compileMutation(m, s.catalog)
}

func (s *Snapshot) running() []*rule.Rule {
	var rules []*rule.Rule
	for _, v := range slices.AppendSeq(slices.Clone(s.fromFiles), maps.Values(s.objects)) {
		if v.err == nil {
			rules = append(rules, v.rule)
		}
	}
	return rules
}

func (v verdict) logged(log logr.Logger) verdict {
	if v.err != nil {
		log.Error(v.err, "A rule does not run")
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
		for _, kind := range r.Kinds {
			kinds = append(kinds, kind.GroupKind)
		}
	}
	for i := range mutations {
		kinds = append(kinds, kindsOf(&mutations[i])...)
	}
	return kinds
}
