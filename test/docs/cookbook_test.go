package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// cookbookRow captures a task's sample and its mark in the column Exports.
var cookbookRow = regexp.MustCompile(`(?m)^\|.*\(\.\./config/samples/([^/)]+)/rule\.yaml\) \| ([^|]+) \|$`)

func TestCookbookMarksTheSamplesThatExport(t *testing.T) {
	cookbook, err := os.ReadFile(testenv.Path("docs/cookbook.md"))
	testenv.Must(t, err)
	marks := map[string][]string{}
	for _, row := range cookbookRow.FindAllStringSubmatch(string(cookbook), -1) {
		marks[row[1]] = append(marks[row[1]], row[2])
	}
	for _, sample := range testenv.Samples(t) {
		t.Run(sample.Name, func(t *testing.T) {
			t.Parallel()
			withoutEphemeral := filepath.Join(t.TempDir(), "rule.yaml")
			testenv.WriteFile(t, withoutEphemeral, sample.RuleWithoutEphemeral(t))
			want := "no"
			switch {
			case exports(t, sample.RuleFile):
				want = "yes"
			case exports(t, withoutEphemeral):
				want = "without `Ephemeral`"
			}
			if got := slices.Compact(marks[sample.Name]); !slices.Equal(got, []string{want}) {
				t.Errorf("the cookbook's rows say %q, want %q", got, want)
			}
		})
	}
}

func exports(t *testing.T, ruleFile string) bool {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), testenv.Binary(t), "export", "--rules", ruleFile).Output()
	return err == nil && strings.Contains(string(output), "kind: MutatingAdmissionPolicy\n")
}
