package engine

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// Inspection is what the engine makes of a patch that no rule wrote.
type Inspection struct {
	// Held are the edits that would be taken back if a rule had made them. Each guard
	// is asked alone, so one edit can be here under several.
	Held []Hold
	// SelectorErr is set if the patch keeps a workload's selector from matching its own template.
	SelectorErr error
}

// Inspect puts a JSON Patch for the request's object before the guards, under the engine's
// Options. No rule runs, and it is for the caller to decide whether to send the patch all
// the same. The patch may only add, replace and remove, as those of Mutate and package patch do.
func (e *Engine) Inspect(ctx context.Context, request *admissionv1.AdmissionRequest, patch []byte) (Inspection, error) {
	c := newCall(ctx, e, request)
	object, err := parseObject(ctx, "object", request.Object.Raw)
	if err != nil {
		return Inspection{}, err
	}
	c.sent, c.object = object, object
	if _, err := c.oldObject(); err != nil {
		return Inspection{}, err
	}
	patched, err := applyPatch(object, patch)
	if err != nil {
		return Inspection{}, fmt.Errorf("patch: %w", err)
	}

	var inspection Inspection
	write := c.newWrite(object)
	guardWrite := c.guardWrite(write, record.Baseline{Object: object, Unchanged: keptPods(write)})
	for _, g := range guards {
		kept := g.keep(guardWrite, patched)
		for _, path := range merge.Changes(write.Version.Type, kept, patched) {
			inspection.Held = append(inspection.Held, Hold{Guard: g.name, Path: path.String()})
		}
	}
	if problems := write.SelectorProblems(patched); len(problems) > 0 {
		inspection.SelectorErr = problems[0]
	}
	return inspection, nil
}

// keptPods returns those of the request's pods that are as they are stored.
func keptPods(write *validity.Write) sets.Set[*jsontree.Node] {
	pods := write.Kind.Pods(write.Version.Type, write.Object).Nodes()
	kept := sets.New[*jsontree.Node]()
	for i, isKept := range write.KeptPods(write.Object) {
		if isKept {
			kept.Insert(pods[i])
		}
	}
	return kept
}

// PathsHeldBy returns the paths of the edits that one guard would take back.
func (i Inspection) PathsHeldBy(guard Guard) []string {
	var paths []string
	for _, hold := range i.Held {
		if hold.Guard == guard {
			paths = append(paths, hold.Path)
		}
	}
	return paths
}

func applyPatch(object *jsontree.Node, patch []byte) (*jsontree.Node, error) {
	operations, err := jsontree.Parse(patch)
	if err != nil {
		return nil, err
	}
	edits, err := jsontree.EditsOf(operations)
	if err != nil {
		return nil, err
	}
	return jsontree.Apply(object, edits...)
}
