package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Cluster joins a cluster's Mutations to the rules in files, and checks both
// against the cluster's CRDs. It keeps no last good version of a Mutation, so a
// replica that has just started runs exactly what the others do.
type Cluster struct {
	files   *Files
	client  client.Client
	crds    *crdFinder
	changed func(*rule.Set)
	state   atomic.Pointer[clusterState]
}

// clusterState is what came of one view of the files, the Mutations and the CRDs.
type clusterState struct {
	files     *fileRules
	crds      crdSet
	catalog   *schema.Catalog
	fromFiles []verdict
	objects   map[revision]verdict
}

// revision identifies one spec of one Mutation.
type revision struct {
	uid        types.UID
	generation int64
}

func revisionOf(m *v1alpha1.Mutation) revision { return revision{m.UID, m.Generation} }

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
func NewCluster(files *Files, cached client.Client, live client.Reader, changed func(*rule.Set)) *Cluster {
	c := &Cluster{files: files, client: cached, crds: &crdFinder{cache: cached, live: live}, changed: changed}
	c.state.Store(&clusterState{})
	return c
}

// Sync compiles whatever has changed. It is called from one goroutine.
func (c *Cluster) Sync(ctx context.Context) error {
	var mutations v1alpha1.MutationList
	if err := c.client.List(ctx, &mutations, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	last, next := c.state.Load(), &clusterState{files: c.files.good.Load(), objects: map[revision]verdict{}}
	var err error
	if next.crds, err = c.crds.find(ctx, kindsInUse(next.files.set, mutations.Items), last.crds); err != nil {
		return err
	}
	log := logr.FromContextOrDiscard(ctx)
	reusable := last.objects
	if next.files == last.files && maps.Equal(next.crds, last.crds) {
		next.catalog, next.fromFiles = last.catalog, last.fromFiles
	} else {
		next.catalog, reusable = next.crds.catalog(), nil
		for _, r := range next.files.set.Rules() {
			next.fromFiles = append(next.fromFiles, next.compile(r.Definition).logged(log))
		}
	}
	for i := range mutations.Items {
		m := &mutations.Items[i]
		v, known := reusable[revisionOf(m)]
		if !known {
			v = next.compileObject(m).logged(log)
		}
		next.objects[revisionOf(m)] = v
	}
	if next.catalog == last.catalog && sameKeys(next.objects, last.objects) {
		return nil
	}
	set, err := rule.NewSet(next.running()...)
	if err != nil {
		return err
	}
	c.changed(set)
	c.state.Store(next)
	return nil
}

// Errors returns how many rules do not run.
func (c *Cluster) Errors() int64 {
	state := c.state.Load()
	return int64(len(state.fromFiles) + len(state.objects) - len(state.running()))
}

func (s *clusterState) compile(definition rule.Definition) verdict {
	compiled, err := rule.Compile(definition, s.catalog)
	return verdict{compiled, err}
}

func (s *clusterState) compileObject(m *v1alpha1.Mutation) verdict {
	if s.files.has(m.Name) {
		return verdict{err: nameTakenError(m.Name)}
	}
	return s.compile(rule.FromObject(m))
}

func (s *clusterState) running() []*rule.Rule {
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

func kindsInUse(files *rule.Set, mutations []v1alpha1.Mutation) []schema.GroupKind {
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

func kindsOf(m *v1alpha1.Mutation) []schema.GroupKind {
	var kinds []schema.GroupKind
	for _, name := range m.Spec.Match.Kinds {
		named, _ := schema.ParseKinds(name) // Compiling reports a bad name.
		kinds = append(kinds, named...)
	}
	return kinds
}
