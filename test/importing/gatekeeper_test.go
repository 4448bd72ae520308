package importing_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubegraft/kubegraft/test/helpers/casefile"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

var buildGatekeeper = sync.OnceValues(func() (string, error) {
	return tools.BuildProgram(context.Background(), testenv.Path("."), "test/importing/gatekeeper", "gatekeeper")
})

// runGatekeeper returns what Gatekeeper's own mutation system makes of each object, or else why it rejects the mutators.
func runGatekeeper(t *testing.T, mutators string, in inputs) (results []result, rejection string) {
	t.Helper()
	program, err := buildGatekeeper()
	testenv.Must(t, err)
	question := object{"mutators": parseObjects(t, mutators), "objects": in.objects, "namespaces": in.namespaces, "operation": "CREATE"}
	if in.update {
		question["operation"] = "UPDATE"
	}
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, "question.json"), compactJSON(question))
	ran := runIn(t, dir, program, "question.json")
	if ran.status != 0 {
		t.Fatalf("Gatekeeper did not run:\n%s", ran.stderr)
	}
	var answer struct {
		Invalid string `json:"invalid"`
		Results []struct {
			Object object `json:"object"`
			Error  string `json:"error"`
		} `json:"results"`
	}
	testenv.Must(t, utiljson.Unmarshal([]byte(ran.stdout), &answer))
	for _, r := range answer.Results {
		results = append(results, result{object: r.Object, failure: r.Error})
	}
	return results, answer.Invalid
}

// A gatekeeperMutator is an Assign with the name m, unless it says otherwise.
type gatekeeperMutator struct {
	Kind, Name string
	Spec       json.RawMessage
}

func (m gatekeeperMutator) document() string {
	return fmt.Sprintf("---\n{apiVersion: mutations.gatekeeper.sh/v1, kind: %s, metadata: {name: %s}, spec: %s}\n", cmp.Or(m.Kind, "Assign"), cmp.Or(m.Name, "m"), m.Spec)
}

// A gatekeeperCase is a mutator whose rules must do what it does, wherever the API server accepts Gatekeeper's result.
type gatekeeperCase struct {
	gatekeeperMutator
	// Beside are further mutators that run with it.
	Beside []gatekeeperMutator
	// Objects take the place of random ones.
	Objects []json.RawMessage
	Update  bool
	// Note is part of the comment by which the rules say that they differ. Results then has what they make of Objects.
	Note    string
	Results []json.RawMessage
}

func TestGatekeeperMutators(t *testing.T) {
	t.Parallel()
	casefile.Run(t, "testdata/gatekeeper/*.yaml", func(c gatekeeperCase, t *testing.T) {
		t.Parallel()
		mutators := c.document()
		for _, other := range c.Beside {
			mutators += other.document()
		}
		rules, refusal := importPolicy(t, mutators, "--templates")
		if refusal != "" {
			t.Fatal(refusal)
		}
		in := inputs{objects: rawObjects(t, c.Objects)}
		if c.Objects == nil {
			in = randomInputs(t, mutators)
		}
		in.update = c.Update
		theirs, rejection := runGatekeeper(t, mutators, in)
		if rejection != "" {
			t.Fatalf("Gatekeeper rejects the mutators: %s", rejection)
		}
		ours := applyRules(t, rules, in)
		if c.Note == "" {
			wantGatekeepersResults(t, in, theirs, ours)
		} else {
			c.wantNotedDifference(t, rules, theirs, ours)
		}
		if t.Failed() {
			t.Log(rules)
		}
	})
}

func rawObjects(t *testing.T, texts []json.RawMessage) []object {
	t.Helper()
	var objects []object
	for _, text := range texts {
		objects = append(objects, parseObjects(t, string(text))...)
	}
	return objects
}

func wantGatekeepersResults(t *testing.T, in inputs, theirs, ours []result) {
	t.Helper()
	changed := 0
	for i, o := range in.objects {
		if theirs[i].failure != "" {
			t.Errorf("%s: Gatekeeper failed: %s", objectID(o), theirs[i].failure)
			continue
		}
		diff := storedDiff(theirs[i].object, ours[i].object)
		if diff != "" && (in.update || dryRunCreate(t, theirs[i].object) == nil) {
			t.Errorf("%s: %s\n%s", objectID(o), diff, ours[i].failure)
		}
		if diff == "" && storedDiff(o, ours[i].object) != "" {
			changed++
		}
	}
	if changed == 0 {
		t.Error("the mutators changed no object, so the case shows nothing")
	}
}

func (c gatekeeperCase) wantNotedDifference(t *testing.T, rules string, theirs, ours []result) {
	t.Helper()
	if !strings.Contains(rules, c.Note) {
		t.Errorf("the rules lack the note %q", c.Note)
	}
	differs := false
	for i, want := range rawObjects(t, c.Results) {
		if diff := storedDiff(want, ours[i].object); diff != "" {
			t.Errorf("%s: %s", objectID(want), diff)
		}
		differs = differs || compactJSON(theirs[i].object) != compactJSON(want)
	}
	if !differs {
		t.Error("Gatekeeper gives the same results, so the note is wrong")
	}
}

// The importer's own tests say of some mutators that Gatekeeper rejects them too, and of the others that it does not.
func TestGatekeeperRejectsWhatImportSaysItDoes(t *testing.T) {
	t.Parallel()
	type refusalCase struct {
		gatekeeperMutator
		Refusal  string
		Rejected bool
	}
	casefile.Run(t, testenv.Path("pkg/internal/convert/importer/gatekeeper/testdata/refusals/*.yaml"), func(c refusalCase, t *testing.T) {
		if _, rejection := runGatekeeper(t, c.document(), inputs{}); (rejection != "") != c.Rejected {
			t.Errorf("rejected is %t, but Gatekeeper's error is %q", c.Rejected, rejection)
		}
	})
}
