package derive

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

const keepOnWorkload = "pass --templates to keep the rule on the workload, and accept lint's warning"

// prove runs the rules on the first object as kubegraft apply does, and refuses them unless that gives the second.
func (p *pair) prove(ctx context.Context, rules *rule.Set, withPods bool) error {
	notes := &traces{}
	options := offline.Options{
		User: authenticationv1.UserInfo{Username: kubeschema.DefaultUser}, OptOutLabel: v1alpha1.DefaultOptOutLabel,
		WarnOnFailure: true, Pods: withPods, Explain: true, Notes: notes,
	}
	mutator, err := offline.NewMutator(ctx, rules, nil, offline.State{}, options)
	if err != nil {
		return err
	}
	var result *jsontree.Node
	file := &yamledit.File{Name: p.beforeSource.File, Data: p.before.JSON()}
	if err := mutator.MutateFile(ctx, file, func(r offline.Result) { result = r.Value }); err != nil {
		return err
	}

	edits, obstacle := compare(p.kind, p.version, p.withoutAliases(result), p.after)
	var path fieldpath.Path
	switch {
	case obstacle != nil:
		path = obstacle.path
	case edits != nil:
		path = edits[0].path()
	default:
		return nil
	}
	refusal := p.explain(path, notes.all)
	if withPods && isInPod(path, p.kind) && p.kind.GroupKind != kubeschema.PodKind {
		refusal.Reason += "; this was tried on its Pods, so " + keepOnWorkload
	}
	return refusal
}

// explain says why the rules did not give the value at a path.
func (p *pair) explain(path fieldpath.Path, traces []engine.RuleTrace) *Refusal {
	for _, trace := range traces {
		switch {
		case trace.Outcome == engine.Failed:
			return p.refuse(nil, "the rule for these edits would fail: "+trace.Reason)
		case trace.Held != nil:
			refusal := p.refuse(path, "a guard holds this edit back")
			refusal.HeldBy = trace.Held[0].Guard
			return refusal
		case trace.StoodBack != nil && p.kind.GroupKind != kubeschema.SecretKind:
			return p.refuse(path, "a default of "+trace.StoodBack[0].Path+" would be left out: "+trace.StoodBack[0].Reason)
		}
	}
	didMatch := func(trace engine.RuleTrace) bool { return trace.Outcome != engine.Skipped }
	if len(traces) > 0 && !slices.ContainsFunc(traces, didMatch) {
		return p.refuse(nil, "no rule would run on it: "+traces[0].Reason)
	}
	return p.refuse(path, "the rule for these edits would give another value here, because one of them entails a further change")
}

// traces keeps what each rule did. The other notes are about what derive has dealt with, or never asks for.
type traces struct {
	all []engine.RuleTrace
}

func (t *traces) Trace(_ string, _ admissionv1.Operation, trace []engine.RuleTrace, _ []engine.Withdrawn) {
	t.all = append(t.all, trace...)
}

func (*traces) Warning(string, string)            {}
func (*traces) LayoutLost(yamlread.Document)      {}
func (*traces) UnknownNamespace(string)           {}
func (*traces) AbsentObject(string)               {}
func (*traces) LeftOut(yamlread.Document, string) {}
func (*traces) UnseenPods(string)                 {}
