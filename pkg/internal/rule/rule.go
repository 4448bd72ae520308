// Package rule parses Mutations, checks them against the schema, and compiles
// them into the one model that the engine, the linter and the exporter share.
package rule

import (
	"iter"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// MaxPasses is how many times rules run before those that still change the object fail.
const MaxPasses = 5

// Rule is a compiled Mutation. It never changes, and is safe for concurrent use.
type Rule struct {
	Name string
	// Spec is as it was written, with no defaults filled in.
	Spec       v1alpha1.MutationSpec
	Definition Definition
	Match      Match
	// Kinds are those that the rule runs on, each once. A wildcard is here as its stand-in.
	Kinds []*kubeschema.Kind
	// Subresource is set if the rule is for that of its Kinds, and not for the objects themselves.
	Subresource kubeschema.Subresource
	// ExcludedKinds are those that the rule's wildcards do not stand for.
	ExcludedKinds KindList
	// Lookups are the variables that read the cluster.
	Lookups []*Lookup
	// Unsupported, if set, has the kinds that the rule matches but cannot run on in this cluster.
	Unsupported *UnsupportedError

	// plans has a Plan for each version of each kind.
	plans map[kubeschema.GroupKind][]*Plan
	// standIns are those of Kinds that stand in for a wildcard.
	standIns []*kubeschema.Kind
	// These are worked out once, because the engine asks in every request.
	needsNamespace, asksRegistries bool
}

// Audits reports whether the rule only tells what it would change.
func (r *Rule) Audits() bool { return r.Spec.Mode == v1alpha1.ModeAudit }

// Denies reports whether the rule's failure refuses the request.
func (r *Rule) Denies() bool { return r.Spec.OnError == v1alpha1.OnErrorDeny && !r.Audits() }

// NeedsNamespace reports whether the rule has to look up a namespace's labels or
// annotations. A Namespace brings its own, and other cluster-scoped kinds have none.
func (r *Rule) NeedsNamespace() bool { return r.needsNamespace }

// Plans returns the rule's plans for a kind, in the order of the kind's versions.
// For a kind that only a wildcard matches, that is the one plan of the wildcard's stand-in.
func (r *Rule) Plans(gk kubeschema.GroupKind) []*Plan {
	if plans := r.plans[gk]; plans != nil {
		return plans
	}
	if standIn := r.standInFor(gk); standIn != nil {
		return r.plans[standIn.GroupKind]
	}
	return nil
}

// Plan returns the plan for one version of a kind, or nil if the rule does not match the kind.
func (r *Rule) Plan(gk kubeschema.GroupKind, version string) *Plan {
	plans := r.Plans(gk)
	if plans == nil {
		return nil
	}
	return plans[plans[0].Kind.VersionIndex(version)]
}

func (r *Rule) allPlans() iter.Seq[*Plan] {
	return func(yield func(*Plan) bool) {
		for _, plans := range r.plans {
			for _, plan := range plans {
				if !yield(plan) {
					return
				}
			}
		}
	}
}

// Plan is a rule as it applies to one version of one kind.
type Plan struct {
	Kind    *kubeschema.Kind
	Version kubeschema.Version
	// Variables are the rule's own, in their order.
	Variables []*celenv.Declaration
	When      *celenv.Expression
	Steps     []*Step
	// MatchReads are what the rule's match depends on, When included.
	MatchReads Reads
	// Err is why the rule, which fits another version of the kind, does not fit
	// this one. Variables, When and Steps are then empty.
	Err error
}

// Action is what a step does.
type Action uint8

// The actions.
const (
	ActionDefault Action = iota
	ActionSet
	ActionRemove
)

// Step is a compiled step.
type Step struct {
	Target v1alpha1.Target
	// Paths lead from the top of the object to the values that the step works
	// on. There is one for each list of containers that the step can select.
	Paths []TargetPath
	// Containers is set for the Containers target.
	Containers *ContainerFilter
	// Each leads from a target to its items. If not empty, it ends by choosing items.
	Each fieldpath.Path
	// Self is the type of a target or, with Each, of an item.
	Self *kubeschema.Type
	When *celenv.Expression

	Action   Action
	Fragment *merge.Fragment
	Prepend  bool
	Remove   []fieldpath.Path

	// Reads and Writes are all that the step can depend on and change. There is a
	// Write for each of the Paths, with the whole Fragment or with each path of Remove.
	Reads  Reads
	Writes []*Write
	// Respells is set if the step may touch a setting that has two spellings.
	Respells bool
}

// SelfPath returns the path from the top of the object to the values that
// self stands for, below one of the step's Paths.
func (s *Step) SelfPath(target TargetPath) fieldpath.Path { return target.Path.Join(s.Each...) }

// TargetPath is one place that a step's target stands for.
type TargetPath struct {
	Path fieldpath.Path
	Type *kubeschema.Type
	// List is the name of the list of containers, if the target is Containers.
	List string
}
