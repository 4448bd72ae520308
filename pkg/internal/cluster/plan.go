package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/replay"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/repair"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// ByPatch plans a hand-written JSON Patch, repaired for the stored object.
func (r Resource) ByPatch(patch yamlread.Document, catalog *kubeschema.Catalog) Planner {
	return func(_ context.Context, stored *jsontree.Node) (Change, error) {
		repaired, err := repair.Patch(stored, patch, catalog)
		if err != nil || jsontree.Equal(stored, repaired.Object) {
			return Change{Notes: repaired.Notes}, err
		}
		return r.judge(catalog.Kind(r.GroupKind()), stored, Change{Patch: repaired.Patch, Object: repaired.Object, Notes: repaired.Notes})
	}
}

// ByAssignments plans assignments, made in order.
func (r Resource) ByAssignments(assignments []Assignment, catalog *kubeschema.Catalog) Planner {
	kind := catalog.Kind(r.GroupKind())
	return func(_ context.Context, stored *jsontree.Node) (Change, error) {
		object := stored
		for _, assignment := range assignments {
			var err error
			if object, err = assignment.apply(object, r.typeIn(kind)); err != nil {
				return Change{}, err
			}
		}
		edits := jsontree.Diff(stored, object)
		if edits == nil {
			return Change{}, nil
		}
		patch := jsontree.EncodePatch(edits)
		if err := replay.Patch(stored.JSON(), patch, object.JSON()); err != nil {
			return Change{}, err
		}
		return r.judge(kind, stored, Change{Patch: patch, Object: object})
	}
}

// ByRules plans what the rules make of an update. Unlike the webhook, it gives
// up the whole change if any part of it fails or is held back.
func (r Resource) ByRules(rules *rule.Set, client *Client) Planner {
	options := engine.Options{Namespaces: client.Namespaces(), Owners: client.Owners(), Explain: true, AllowRollout: true}
	mutator := engine.New((*engine.Rules)(rules), options)
	return func(ctx context.Context, stored *jsontree.Node) (Change, error) {
		request, err := rules.Catalog().NewRequest(stored, stored)
		if err != nil {
			return Change{}, err
		}
		result, err := mutator.Mutate(ctx, request)
		if err == nil {
			err = shortfall(result)
		}
		if err != nil || result.Patch == nil {
			return Change{Notes: append(skipped(result), result.Warnings...)}, err
		}
		object, err := jsontree.Parse(result.Object)
		if err != nil {
			return Change{}, err
		}
		// The rule that made the change knows where a custom kind's pod template is.
		applied := slices.IndexFunc(result.Trace, func(trace engine.RuleTrace) bool { return trace.Outcome == engine.Applied })
		author := slices.IndexFunc(rules.Rules(), func(r *rule.Rule) bool { return r.Name == result.Trace[applied].Rule })
		kind := rules.Rules()[author].Plan(r.GroupKind(), r.Version).Kind
		return Change{Patch: result.Patch, Object: object, Notes: append(result.Warnings, r.disruption(kind, stored, object)...)}, nil
	}
}

// shortfall reports the rules that failed and the edits that guards held back.
func shortfall(result engine.Result) error {
	var errs []error
	if result.Fault != nil {
		errs = append(errs, fmt.Errorf("internal %s fault: %s", result.Fault.Kind, result.Fault.Detail))
	}
	for _, trace := range result.Trace {
		if trace.Outcome == engine.Failed {
			errs = append(errs, fmt.Errorf("rule %q failed: %s", trace.Rule, trace.Reason))
		}
		for _, hold := range trace.Held {
			errs = append(errs, fmt.Errorf("rule %q: %w", trace.Rule, refusal(hold.Guard, hold.Path)))
		}
	}
	return errors.Join(errs...)
}

func skipped(result engine.Result) (notes []string) {
	for _, trace := range result.Trace {
		if trace.Outcome == engine.Skipped {
			notes = append(notes, fmt.Sprintf("note: rule %q did not match: %s", trace.Rule, trace.Reason))
		}
	}
	return notes
}

func refusal(by engine.Guard, paths ...string) error {
	reason := map[engine.Guard]string{
		engine.GuardFrozen:    "frozen: it cannot change once the object exists, so the object must be re-created",
		engine.GuardOwned:     "a controller owns this pod template; patch the owner instead",
		engine.GuardClaimed:   "the controller's selector may need it as it is; patch the owner instead",
		engine.GuardStarted:   "it would cut short work that has started; to do so all the same, use --set",
		engine.GuardDependent: "it is not valid without another edit that cannot be made",
	}[by]
	return fmt.Errorf("%s: %s", strings.Join(paths, ", "), reason)
}

func (r Resource) typeIn(kind *kubeschema.Kind) *kubeschema.Type {
	return kind.Versions[kind.Version(r.Version)].Type
}

// judge puts a change that no rule made before the guards.
func (r Resource) judge(kind *kubeschema.Kind, stored *jsontree.Node, change Change) (Change, error) {
	write := guard.Write{Kind: kind, Type: r.typeIn(kind), Object: stored, OldObject: stored, AllowRollout: true}
	checked := validity.Write{Kind: kind, Version: kind.Versions[kind.Version(r.Version)], Object: stored, OldObject: stored}
	held := func(kept *jsontree.Node) (paths []string) {
		for _, path := range merge.Changes(write.Type, kept, change.Object) {
			paths = append(paths, path.String())
		}
		return paths
	}
	if paths := held(write.Owned(change.Object)); paths != nil {
		return Change{}, refusal(engine.GuardOwned, paths...)
	}
	if paths := held(write.Frozen(change.Object)); paths != nil {
		change.Frozen = refusal(engine.GuardFrozen, paths...)
	} else if problems := checked.SelectorProblems(change.Object); len(problems) > 0 {
		return Change{}, problems[0]
	}
	change.Notes = append(change.Notes, r.disruption(kind, stored, change.Object)...)
	return change, nil
}

// disruption tells of an effect on running pods that the webhook would never cause.
func (r Resource) disruption(kind *kubeschema.Kind, stored, changed *jsontree.Node) []string {
	careful := guard.Write{Kind: kind, Type: r.typeIn(kind), Object: stored, OldObject: stored}
	asked := careful
	asked.AllowRollout = true
	switch {
	case !jsontree.Equal(careful.Rollout(changed), changed):
		return []string{"note: the pod template changes, which may start a rollout"}
	case !jsontree.Equal(careful.Frozen(changed), asked.Frozen(changed)):
		return []string{"note: an image changes, which restarts its container"}
	default:
		return nil
	}
}
