package rulestore

import (
	"os"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func ruleText(name, spec string) string {
	return "---\n{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: " + name + "}, spec: " + spec + "}\n"
}

// labelling returns the spec of a rule. The tests tell versions of a rule apart by their kind.
func labelling(kind string) string {
	return "{match: {kinds: [" + kind + "]}, steps: [{set: {metadata: {labels: {a: b}}}}]}"
}

// wantRules compares a set with "NAME on KINDS" for each of its rules.
func wantRules(t *testing.T, set *rule.Set, want ...string) {
	t.Helper()
	var got []string
	for _, r := range set.Rules() {
		got = append(got, r.Name+" on "+rule.KindNames(r.Kinds))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("running rules (-want +got):\n%s", diff)
	}
}

func newStandalone(t *testing.T, text string) *Standalone {
	t.Chdir(t.TempDir())
	testenv.WriteFile(t, "rules/r.yaml", text)
	return &Standalone{Files: OpenFiles([]string{"rules"}, nil), Catalog: kubeschema.NewCatalog()}
}

// reload does not wait for the watch to see an edit.
func reload(t *testing.T, s *Standalone) *rule.Set {
	t.Helper()
	s.Files.latest.Store(load.Read(s.Files.paths, nil))
	set, err := s.Load(logr.Discard())
	testenv.Must(t, err)
	return set
}

func TestWhatRunsAfterAnEdit(t *testing.T) {
	a, b := ruleText("a", labelling("Pod")), ruleText("b", labelling("Pod"))
	newB := ruleText("b", labelling("Secret"))
	write := func(text string) func() error {
		return func() error { return os.WriteFile("rules/r.yaml", []byte(text), 0o600) }
	}
	tests := map[string]struct {
		edit        func() error
		want        []string
		wantProblem string
	}{
		"a rule is changed":      {edit: write(a + newB), want: []string{"a on Pod", "b on Secret"}},
		"a rule is deleted":      {edit: write(b), want: []string{"b on Pod"}},
		"only a comment is left": {edit: write("# None for now.\n")},
		"the file is deleted":    {edit: func() error { return os.Remove("rules/r.yaml") }},
		"a rule is broken": {
			edit: write(ruleText("a", labelling("Pods")) + newB),
			want: []string{"a on Pod", "b on Secret"}, wantProblem: `unknown kind "Pods"`,
		},
		"one is broken and another deleted": {
			edit: write(ruleText("a", labelling("Pods"))),
			want: []string{"a on Pod"}, wantProblem: `unknown kind "Pods"`,
		},
		"a rule no longer parses": {
			edit: write("{a: [}\n" + newB),
			want: []string{"a on Pod", "b on Secret"}, wantProblem: "invalid YAML",
		},
		"a rule loses its name": {
			edit: write(ruleText(`""`, labelling("Secret")) + b),
			want: []string{"a on Pod", "b on Pod"}, wantProblem: "a rule needs a name",
		},
		"a name is used twice": {
			edit: write(a + b + newB),
			want: []string{"a on Pod", "b on Pod"}, wantProblem: "duplicate name",
		},
		"the file is emptied": {
			edit: write(""),
			want: []string{"a on Pod", "b on Pod"}, wantProblem: "the file has been emptied",
		},
		"the directory is gone": {
			edit: func() error { return os.RemoveAll("rules") },
			want: []string{"a on Pod", "b on Pod"}, wantProblem: "no such file",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := newStandalone(t, a+b)
			reload(t, s)
			testenv.Must(t, test.edit())
			wantRules(t, reload(t, s), test.want...)
			// A last good version must also outlast the reading after the one that broke it.
			wantRules(t, reload(t, s), test.want...)

			if test.wantProblem == "" {
				testenv.Must(t, s.last.problems.OrNil())
			} else if s.Errors() != 1 || !strings.Contains(s.last.problems.Error(), test.wantProblem) {
				t.Errorf("got %v, want one problem with %q", s.last.problems, test.wantProblem)
			}
		})
	}
}

func TestAStandaloneServerStartsOnlyIfARuleLoads(t *testing.T) {
	const step = "steps: [{set: {metadata: {labels: {a: b}}}}]"
	for spec, want := range map[string]string{
		labelling("Pods"): `unknown kind "Pods"`,
		"{match: {kinds: [Pod], namespaceSelector: {matchLabels: {a: b}}}, " + step + "}":     "selecting by a namespace's labels needs --cluster",
		`{match: {kinds: [Pod], when: "namespaceObject.metadata.name == 'a'"}, ` + step + "}": "reading namespaceObject needs --cluster",
	} {
		t.Run(want, func(t *testing.T) {
			s := newStandalone(t, ruleText("bad", spec))
			_, err := s.Load(logr.Discard())
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the error is %v", err)
			}
			testenv.WriteFile(t, "rules/good.yaml", ruleText("good", labelling("Pod")))
			wantRules(t, reload(t, s), "good on Pod")
		})
	}
}
