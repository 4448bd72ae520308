//go:build !unit

package oracle_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// trial is one case: some rules, and a write that is accepted without them.
type trial struct {
	client  *client
	catalog *kubeschema.Catalog
	write   *write
	seed    int
	rules   []mutation

	// sent and stored are what the engine was given, kept is what it made of sent,
	// and reply is what the API server made of that.
	sent, stored, kept, reply *jsontree.Node
	result                    engine.Result
	refusedAtLoad             bool
	// harms are those that justified leaving an edit out.
	harms  []harm
	faults []fault
}

// fault is a disagreement between kubegraft and the API server.
type fault struct {
	claim, message string
	// edited is the object that shows it.
	edited *jsontree.Node
}

func (t *trial) fault(claim, message string, edited *jsontree.Node) {
	t.faults = append(t.faults, fault{claim, message, edited})
}

func (t *trial) run() {
	t.sent, t.stored = t.write.sent, t.write.stored
	loaded, set := t.load()
	if len(loaded) == 0 {
		return
	}
	a := t.client.dryRun(t.write, engine.New((*engine.Rules)(set), engine.Options{}))
	if len(a.reviews) == 0 {
		t.client.fail(fmt.Errorf("the webhook was not called: %s", a.refusal))
		return
	}
	first := a.reviews[0]
	t.sent, t.stored, t.kept, t.result = first.object, first.oldObject, first.object, first.result
	if t.result.Object != nil {
		var err error
		if t.kept, err = jsontree.Parse(t.result.Object); err != nil {
			t.client.fail(err)
			return
		}
	}
	t.reply = a.object
	t.checkKept(a)
	if t.faults == nil {
		t.forgetRecords()
		t.checkDropped(loaded)
	}
}

// forgetRecords makes the engine's result comparable with edits that the test makes itself.
func (t *trial) forgetRecords() {
	metadata := slices.Concat(t.write.kind.PodPath, []string{"metadata"})
	hadMembers := len(t.kept.Get(metadata...).Members()) > 0
	t.kept, t.reply = withoutRecords(t.kept), withoutRecords(t.reply)
	// A rule may remove all of a template's metadata, which then comes back only to hold the record.
	if hadMembers && len(t.kept.Get(metadata...).Members()) == 0 {
		t.kept = t.kept.Put(metadata, nil)
	}
}

func withoutRecords(object *jsontree.Node) *jsontree.Node {
	decoded := &unstructured.Unstructured{}
	utilruntime.Must(decoded.UnmarshalJSON(object.JSON()))
	text, err := testenv.WithoutRecords(decoded).MarshalJSON()
	utilruntime.Must(err)
	bare, err := jsontree.Parse(text)
	utilruntime.Must(err)
	return bare
}

// checkKept is the first direction: what the engine sends is accepted, and does no harm.
func (t *trial) checkKept(a answer) {
	if t.result.Fault != nil {
		t.fault("the engine has a fault", t.result.Fault.Detail, t.kept)
	}
	if !a.accepted() {
		t.fault("the write is refused", a.refusal, t.kept)
		return
	}
	if found := t.harmOf(t.sent, t.kept); found != "" {
		t.fault("the result does harm", string(found), t.kept)
	}
	// What a custom kind has in the place of a template is known to be one only if it has containers.
	if k := t.write.kind; !k.Builtin && k.Pod(t.sent) == nil && k.Pod(t.kept) == nil {
		return
	}
	for _, made := range changedChildren(t.write.kind, t.sent, t.kept) {
		refusal := t.client.dryRunChild(made).refusal
		if refusal != "" && t.client.refusalOfChildren(t.write.kind, t.sent) == "" {
			t.fault("what is made from a template is refused", refusal, t.kept)
		}
	}
}

// storedFrom returns what the API server would store if the webhook made edited
// of base. It is nil if those edits are refused, are discarded, or do harm.
func (t *trial) storedFrom(base, edited *jsontree.Node) *jsontree.Node {
	a := t.client.dryRun(t.write, &replacement{object: edited})
	if !a.accepted() || hasImpossibleNodePort(edited) || !survives(t.write.kind.version.Type, base, edited, a.object) {
		return nil
	}
	found := t.harmOf(base, edited)
	if found == "" && !t.storesChildren(base, edited) {
		found = harmChildRefused
	}
	if found != "" {
		t.harms = append(t.harms, found)
		return nil
	}
	return a.object
}

// hasImpossibleNodePort makes up for a dry run, which leaves out the allocator's check of the range.
func hasImpossibleNodePort(service *jsontree.Node) bool {
	return slices.ContainsFunc(service.Get("spec", "ports").Items(), func(port *jsontree.Node) bool {
		number, _ := strconv.Atoi(port.Get("nodePort").Text())
		return number > math.MaxUint16
	})
}

func (t *trial) trace(m mutation) engine.RuleTrace {
	for _, trace := range t.result.Trace {
		if trace.Rule == m.name {
			return trace
		}
	}
	return engine.RuleTrace{}
}

func (t *trial) failed(m mutation) bool { return t.trace(m).Outcome == engine.Failed }

// reasons is all that the engine says about what it left out.
func (t *trial) reasons() string {
	var text string
	for _, trace := range t.result.Trace {
		if trace.Outcome == engine.Failed {
			text += fmt.Sprintf("failed: %s; ", trace.Reason)
		}
		for _, s := range trace.StoodBack {
			text += fmt.Sprintf("stood back: %s: %s; ", s.Path, s.Reason)
		}
		for _, hold := range trace.Held {
			text += fmt.Sprintf("%s: %s; ", hold.Guard, hold.Path)
		}
	}
	return text
}
