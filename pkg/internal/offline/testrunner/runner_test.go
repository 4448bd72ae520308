package testrunner

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	labelSteps = "steps: [{default: {metadata: {labels: {team: shop}}}}]"
	configMap  = "apiVersion: v1\nkind: ConfigMap # c\nmetadata:\n  name: a\n"
	labelled   = configMap + "  labels:\n    team: shop\n"
)

var labelRule = mutation("mine", "match: {kinds: [ConfigMap]}, "+labelSteps)

func mutation(name, spec string) string {
	return "---\napiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: " + name + "}\nspec: {" + spec + "}\n"
}

// files has the text of each file by its path.
type files map[string]string

func (f files) with(more files) files {
	merged := maps.Clone(f)
	maps.Copy(merged, more)
	return merged
}

// noNotes fails a test on any note. It leaves out those that come only with Options.Explain.
type noNotes struct {
	offline.Notes
	t *testing.T
}

func (n noNotes) Warning(place, message string) { n.t.Errorf("%s: warning: %s", place, message) }

func (n noNotes) LayoutLost(document yamlread.Document) {
	n.t.Errorf("%s lost its layout", document.Locate())
}

func (n noNotes) UnknownNamespace(name string) { n.t.Errorf("namespace %s is unknown", name) }

// suite is a scratch directory of cases, and what must come of running them and then updating.
type suite struct {
	files files

	// verdicts has a line "INPUT: STATUS" for each case, followed by its mismatches.
	verdicts []string
	// err, if not empty, is a part of the error that the run must end with.
	err string
	// written are the files that Update must write. No other may change.
	written files
}

func runAll(t *testing.T) ([]Verdict, error) {
	cases, err := FindCases(".")
	if err != nil {
		return nil, err
	}
	runner := Runner{Rules: ruletest.Compile(t), UseRuleFiles: true, Options: offline.Options{Notes: noNotes{t: t}}}
	return runner.Run(t.Context(), cases)
}

func (s suite) check(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range s.files {
		testenv.WriteFile(t, name, text)
	}
	verdicts, err := runAll(t)
	if s.err == "" {
		testenv.Must(t, err)
	} else if err == nil || !strings.Contains(err.Error(), s.err) {
		t.Errorf("got the error %v, want %q", err, s.err)
	}
	var lines []string
	for _, verdict := range verdicts {
		lines = append(lines, verdict.Case.Input+": "+string(verdict.Status))
		lines = append(lines, verdict.Mismatches...)
	}
	if diff := cmp.Diff(s.verdicts, lines); diff != "" {
		t.Errorf("verdicts: %s", diff)
	}
	if diff := cmp.Diff(s.files, filesHere(t)); diff != "" {
		t.Errorf("files before the update: %s", diff)
	}
	testenv.Must(t, Update(verdicts))
	if diff := cmp.Diff(s.files.with(s.written), filesHere(t)); diff != "" {
		t.Errorf("files after the update: %s", diff)
	}
}

func filesHere(t *testing.T) files {
	t.Helper()
	entries, err := os.ReadDir(".")
	testenv.Must(t, err)
	found := files{}
	for _, entry := range entries {
		text, err := os.ReadFile(entry.Name())
		testenv.Must(t, err)
		found[entry.Name()] = string(text)
	}
	return found
}

func checkSuites(t *testing.T, suites map[string]suite) {
	for name, s := range suites {
		t.Run(name, s.check)
	}
}

func TestTheFilesOfACase(t *testing.T) {
	oneCase := files{"rule.yaml": labelRule, "input.yaml": configMap}
	updateOnly := mutation("mine", "match: {kinds: [ConfigMap], operations: [UPDATE], namespaceSelector: {matchLabels: {a: b}}}, "+labelSteps)
	checkSuites(t, map[string]suite{
		"old and namespace": {
			files: oneCase.with(files{
				"rule.yaml":        updateOnly,
				"expected.yaml":    configMap,
				"u.input.yaml":     configMap,
				"u.old.yaml":       configMap,
				"u.namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {a: b}}\n",
				"u.expected.yaml":  labelled,
			}),
			verdicts: []string{"input.yaml: passed", "u.input.yaml: passed"},
		},
		"an expected file with another count of documents is replaced": {
			files:    oneCase.with(files{"expected.yaml": "# why\n" + labelled + "---\n{apiVersion: v1, kind: Secret}\n"}),
			verdicts: []string{"input.yaml: output differs"},
			written:  files{"expected.yaml": labelled},
		},
		"unrelated old object": {
			files: oneCase.with(files{"old.yaml": "{apiVersion: v1, kind: Secret}\n"}),
			err:   "old.yaml: no object here has the kind",
		},
		"empty input":            {files: oneCase.with(files{"input.yaml": "", "expected.yaml": ""}), err: "no object here to test"},
		"expected without input": {files: oneCase.with(files{"b.expected.yaml": configMap}), err: "no b.input.yaml"},
		"failures without input": {files: oneCase.with(files{"b.failures.yaml": "[]"}), err: "no b.input.yaml"},
	})
}
