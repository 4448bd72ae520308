package draft

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func TestAStepThatReadsALaterWriteIsNoted(t *testing.T) {
	reader, writer := set("", `{'data': {'b': 'x'}}`, "has(object.data.a)"), set("", `{'data': {'a': 'x'}}`)
	for wantsNote, steps := range map[bool][]Step{true: {reader, writer}, false: {writer, reader}} {
		rules := []Rule{{Source: Top(yamlread.Document{}), Kinds: kinds("ConfigMap"), Steps: steps}}
		written, err := Write(Policy{Name: "p", Tool: "Tool", Rules: rules}, Options{Catalog: kubeschema.NewCatalog()})
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(written.YAML), "until the object settles") != wantsNote {
			t.Errorf("a note is wanted: %t\n%s", wantsNote, written.YAML)
		}
	}
}
