package history_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// The promises that a history can break, and the failure of the test itself.
var (
	errRefused   = errors.New("a write is refused that passes without kubegraft")
	errRollout   = errors.New("the stored template has changed, and the user's has not")
	errNotFresh  = errors.New("the workload is not what today's rules make of the user's own")
	errTestFault = errors.New("the test went wrong")
)

// A trial is one run of a history.
type trial struct {
	namespace, bare *namespace
	history         history
	tally           *tally
	name            string

	rules map[string]string
	// edited is what the user's file has of each topic, and sent is what it had when it was last sent.
	edited, sent map[string]string
	// stored and twin are nil until the workload is created.
	stored, twin *unstructured.Unstructured
	takenOver    takenOver
}

func newTrial(namespace, bare *namespace, history history, tally *tally) *trial {
	return &trial{
		namespace: namespace, bare: bare, history: history, tally: tally, name: "web-" + rand.String(10),
		rules: map[string]string{}, edited: map[string]string{}, sent: map[string]string{}, takenOver: takenOver{},
	}
}

// run returns the first broken promise, which its error wraps.
func (t *trial) run() error {
	if err := t.loadRules(); err != nil {
		return err
	}
	for i, step := range t.history.steps {
		if err := t.take(step, i+1); err != nil {
			return err
		}
	}
	return t.cleanUp()
}

func (t *trial) take(step step, number int) error {
	switch step.action {
	case writeRule:
		t.rules[step.name] = rule(step.name, t.history.kind.kind, strings.TrimSuffix(strings.TrimPrefix(step.text, "["), "]"))
		return t.loadRules()
	case auditRule:
		if rule, ok := t.rules[step.name]; ok && !strings.Contains(rule, "mode: Audit") {
			t.rules[step.name] = audited(rule)
		}
		return t.loadRules()
	case deleteRule:
		delete(t.rules, step.name)
		return t.loadRules()
	case editManifest:
		t.edited[step.name] = step.text
		return nil
	case send:
		return t.send(number)
	default:
		if t.stored == nil {
			return nil
		}
		return t.write(number, smallWrite(t.namespace.t.Context(), step.action, strconv.Itoa(number)))
	}
}

func (t *trial) loadRules() error {
	if err := t.namespace.trySetRules(slices.Collect(maps.Values(t.rules))...); err != nil {
		return fmt.Errorf("%w: %s", errTestFault, err.Error())
	}
	return nil
}

// send sends the user's file. If it cannot be sent, the user goes back to the last one that was.
func (t *trial) send(number int) error {
	manifest, err := assemble(t.history.kind, t.name, t.edited)
	if err != nil {
		return fmt.Errorf("%w: %s", errTestFault, err.Error())
	}
	ctx, before := t.namespace.t.Context(), t.twin
	if t.stored != nil && t.history.tool != clientSideApply && !maps.Equal(t.edited, t.sent) && t.isInBlindSpot(manifest) {
		t.tally.inBlindSpot.Add(1)
		t.edited = maps.Clone(t.sent)
		return nil
	}
	if err := t.write(number, sendWrite(ctx, cluster.Client, t.history.tool, manifest)); err != nil {
		return err
	}
	if t.twin == before {
		t.edited = maps.Clone(t.sent)
	} else {
		t.sent = maps.Clone(t.edited)
	}
	return nil
}

// isInBlindSpot tries a changed manifest on the twin. Any error comes again when the manifest is sent.
func (t *trial) isInBlindSpot(manifest *unstructured.Unstructured) bool {
	dryRun := sendWrite(t.namespace.t.Context(), client.NewDryRunClient(cluster.Client), t.history.tool, manifest)
	twin, err := dryRun(t.bare.name, t.twin)
	if err != nil {
		return false
	}
	if catchesUpWithRules(t.twin, twin, t.stored) {
		return true
	}
	fresh, err := t.createAfresh(twin)
	if err != nil {
		return false
	}
	return leavesValueToRules(t.twin, twin, fresh) || t.history.tool == replace && t.takenOver.isHandedBack(t.twin, twin, fresh)
}

// createAfresh returns what today's rules make of the user's own object.
func (t *trial) createAfresh(twin *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	fresh := t.namespace.restoredFrom(twin)
	fresh.SetName("fresh")
	fresh.SetFinalizers(twin.GetFinalizers())
	return fresh, cluster.Client.Create(t.namespace.t.Context(), fresh, client.DryRunAll)
}

// write makes one write to the twin and to the workload, and checks the promises.
func (t *trial) write(number int, write write) error {
	twin, err := write(t.bare.name, t.twin)
	if isRefusal(err) {
		t.tally.refusedAnyway.Add(1)
		return nil
	}
	if err != nil {
		return fmt.Errorf("step %d: %w: %s", number, errTestFault, err.Error())
	}
	stored, err := write(t.namespace.name, t.stored)
	if err != nil {
		return t.broken(number, errRefused, err.Error())
	}
	if err := t.check(number, twin, stored); err != nil {
		return err
	}
	if t.stored != nil {
		t.takenOver.note(t.twin, twin, t.stored)
	}
	t.twin, t.stored = twin, stored
	return nil
}

// check compares the results of a write with the objects from before it.
func (t *trial) check(number int, twin, stored *unstructured.Unstructured) error {
	if t.stored == nil {
		return nil
	}
	rollout := cmp.Diff(templateOf(t.stored), templateOf(stored))
	if cmp.Equal(templateOf(t.twin), templateOf(twin)) {
		t.tally.templateKept.Add(1)
		if rollout != "" {
			return t.broken(number, errRollout, "(-before +after)\n"+rollout)
		}
		return nil
	}

	t.tally.templateChanged.Add(1)
	// The user may have caught up with the rules, as by taking a default into the manifest. That needs no rollout.
	if rollout == "" && hasEveryChange(templateOf(stored), templateOf(t.twin), templateOf(twin)) {
		return nil
	}
	fresh, err := t.createAfresh(twin)
	if err != nil {
		return t.broken(number, errRefused, "on create: "+err.Error())
	}
	if t.keepsEditsOfFailedRule(t.namespace.lastResult.Load()) {
		t.tally.withFailedRule.Add(1)
		return nil
	}
	if diff := cmp.Diff(forComparison(fresh, twin), forComparison(stored, twin)); diff != "" {
		return t.broken(number, errNotFresh, "(-fresh +stored)\n"+diff)
	}
	return nil
}

// keepsEditsOfFailedRule reports whether a rule that had edited the workload now fails on the user's
// own object, as two mirrors do that never settle. Such a rule keeps its edits, which a new object lacks.
func (t *trial) keepsEditsOfFailedRule(onCreate *engine.Result) bool {
	records := recordIn(t.stored.Object) + recordIn(templateOf(t.stored))
	return slices.ContainsFunc(onCreate.Trace, func(trace engine.RuleTrace) bool {
		return trace.Outcome == engine.Failed && strings.Contains(records, `{"name":"`+trace.Rule+`"`)
	})
}

func (t *trial) broken(number int, promise error, detail string) error {
	if t.stored != nil {
		detail += fmt.Sprintf("\nthe template's record was: %s\nthe object's record was: %s", recordIn(templateOf(t.stored)), recordIn(t.stored.Object))
	}
	return fmt.Errorf("step %d: %w: %s", number, promise, detail)
}

// cleanUp keeps a long run from filling the API server's memory.
func (t *trial) cleanUp() error {
	if t.stored == nil {
		return nil
	}
	for _, object := range []*unstructured.Unstructured{t.stored, t.twin} {
		// No garbage collector runs here, and the default for a Job would wait for one.
		if err := cluster.Client.Delete(t.namespace.t.Context(), object, client.PropagationPolicy("Background")); err != nil {
			return fmt.Errorf("%w: %s", errTestFault, err.Error())
		}
	}
	return nil
}
