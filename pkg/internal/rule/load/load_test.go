package load

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func TestEveryProblemIsListedWithItsPlace(t *testing.T) {
	t.Chdir("testdata")
	_, err := Rules([]string{"problems.yaml", "unparsable.yaml"}, []string{"run-as-non-root", "run-as-nonroot"}, kubeschema.NewCatalog())
	want, readErr := os.ReadFile("problems.txt")
	if diff := cmp.Diff(string(want), fmt.Sprintln(err)); diff != "" || readErr != nil {
		t.Errorf("%v (-want +got):\n%s", readErr, diff)
	}
}

func TestPresetsLoadUnderTheirOwnNames(t *testing.T) {
	for _, name := range PresetNames() {
		set, err := Rules(nil, []string{name, name, NoPreset}, kubeschema.NewCatalog())
		if err != nil || len(set.Rules()) != 1 || set.Rules()[0].Name != name {
			t.Errorf("%s: %v", name, err)
		}
	}
}
