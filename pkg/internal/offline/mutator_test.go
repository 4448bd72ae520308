package offline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	labelSteps    = "steps: [{default: {metadata: {labels: {team: shop}}}}]"
	configMap     = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	goldNamespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {tier: gold}}\n"
	teamPatch     = `[{"op":"add","path":"/metadata/labels","value":{"team":"shop"}}]`
	noPatch       = "[]"
)

// labelling returns a rule that labels the ConfigMaps and ClusterRoles that match the given fields too.
func labelling(t *testing.T, match string) *rule.Set {
	t.Helper()
	return ruletest.Compile(t, "match: {kinds: [ConfigMap, ClusterRole], "+match+"}, "+labelSteps)
}

// recordedNotes has a line for each note, in order.
type recordedNotes []string

func (n *recordedNotes) Warning(place, message string) { *n = append(*n, place+": "+message) }

func (n *recordedNotes) LayoutLost(document yamlread.Document) {
	*n = append(*n, "layout lost: "+document.Locate())
}

func (n *recordedNotes) UnknownNamespace(name string) { *n = append(*n, "unknown namespace: "+name) }

func (n *recordedNotes) AbsentObject(name string) { *n = append(*n, "absent: "+name) }

func (n *recordedNotes) LeftOut(object yamlread.Document, label string) {
	*n = append(*n, fmt.Sprintf("left out by %s: %s", label, object.Locate()))
}

func (n *recordedNotes) UnseenPods(place string) { *n = append(*n, "unseen Pods: "+place) }

func (n *recordedNotes) Trace(place string, operation admissionv1.Operation, trace []engine.RuleTrace, _ []engine.Withdrawn) {
	*n = append(*n, fmt.Sprintf("%s of %s: %s", operation, place, trace[0].Outcome))
}

// scenario is one run of a Mutator on in.yaml, in a scratch directory, and what it must give.
type scenario struct {
	rules   *rule.Set
	input   string
	files   map[string]string
	state   State
	options Options

	// patches has one for each object.
	patches []string
	notes   recordedNotes
	// err, if not empty, is the start of the error that the run must end with.
	err string
}

func (s scenario) run(t *testing.T, notes Notes) ([]Outcome, error) {
	t.Chdir(t.TempDir())
	for name, text := range s.files {
		testenv.WriteFile(t, name, text)
	}
	s.options.Notes = notes
	input := &yamledit.File{Name: "in.yaml", Data: []byte(s.input)}
	mutator, err := NewMutator(t.Context(), s.rules, []*yamledit.File{input}, s.state, s.options)
	if err != nil {
		return nil, err
	}
	var outcomes []Outcome
	collect := func(result Result) {
		for _, outcome := range result.Outcomes {
			outcomes = append(outcomes, outcome)
		}
	}
	if err := mutator.MutateFile(t.Context(), input, collect); err != nil {
		return nil, err
	}
	return outcomes, mutator.CheckOldObjectsUsed()
}

func (s scenario) check(t *testing.T) {
	var notes recordedNotes
	outcomes, err := s.run(t, &notes)
	if s.err == "" {
		testenv.Must(t, err)
	} else if err == nil || !strings.HasPrefix(err.Error(), s.err) {
		t.Errorf("got the error %v, want %q", err, s.err)
	}
	var patches []string
	for _, outcome := range outcomes {
		patches = append(patches, string(jsontree.EncodePatch(outcome.Edits)))
		outcome.ReportWarnings(&notes)
		if err := JoinFailures(outcome.Failures); err != nil {
			t.Error(err)
		}
	}
	if diff := cmp.Diff(s.patches, patches); diff != "" {
		t.Errorf("patches: %s", diff)
	}
	if diff := cmp.Diff(s.notes, notes); diff != "" {
		t.Errorf("notes: %s", diff)
	}
}

func checkScenarios(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, s.check)
	}
}

func TestNotesComeInTheOrderOfTheInputAndBeforeAnError(t *testing.T) {
	scenario{
		rules:   labelling(t, ""),
		input:   configMap + "  name: b\n---\n{apiVersion: v1, kind: Deployment, metadata: {name: c}}\n---\nkind: Pod\n",
		options: Options{Explain: true},
		notes: recordedNotes{
			`in.yaml:5: duplicate key "name", which has another value on line 4`,
			"CREATE of in.yaml:1: ConfigMap b: applied",
			`in.yaml:7: Deployment c: apiVersion v1 has no kind "Deployment"`,
			"CREATE of in.yaml:7: Deployment c: skipped",
		},
		err: "in.yaml:9: this is not a Kubernetes object",
	}.check(t)
}

func TestALostLayoutIsNoted(t *testing.T) {
	// No splice can add a second pair to a map that has no braces.
	scenario{
		rules:   ruletest.Compile(t, "match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: i}}]"),
		input:   "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [name: c]}\n",
		patches: []string{`[{"op":"add","path":"/spec/containers/0/image","value":"i"}]`},
		notes:   recordedNotes{"layout lost: in.yaml:1: Pod p"},
	}.check(t)
}
