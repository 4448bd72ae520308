package export

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestWhatTheAPIServersCELLacksIsRefusedByName(t *testing.T) {
	for source, want := range map[string]string{
		"regex.replace(self.name, 'a', 'b')":      "has no regex.replace",
		"['a'].sort()[0]":                         "has no sort",
		"['a'].map(a, [a].distinct()[0])[0]":      "has no distinct",
		"[['a']].map(l, l.sortBy(a, a)[0])[0]":    "has no sortBy",
		"cel.bind(a, self.name, a)":               "has no cel.bind",
		"string(math.greatest(1, 2))":             "has no math.greatest",
		"string(math.abs(1))":                     "has no math.abs",
		"base64.encode(bytes(self.name))":         "has no base64.encode",
		"sha256(self.name)":                       "has no sha256",
		"json.unmarshal(self.name)":               "has no json.unmarshal",
		"yaml.parse(self.name)":                   "has no yaml.parse",
		"images.path(self.image)":                 "has no images.path",
		"quantity('1').add(1)":                    "a quantity as a result",
		"self.?name.optMap(name, quantity(name))": "a quantity as a result",
	} {
		spec := onPod + fmt.Sprintf("steps: [{target: Containers, set: {workingDir: {$cel: %q}}}]", source)
		result := mustExport(t, ruletest.Compile(t, spec))
		if len(result.Refused) != 1 || !strings.HasSuffix(result.Refused[0].Message, want) {
			t.Errorf("%s: got %v, want %q", source, result.Refused, want)
		}
	}
}
