package draft

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func TestALongListOfWordsIsWrapped(t *testing.T) {
	words := jsontree.NewArray(slices.Repeat([]*jsontree.Node{jsontree.NewString("workingDir")}, 25)...)
	steps := jsontree.NewArray(jsontree.NewObject(jsontree.Member{Key: "remove", Value: words}, jsontree.Member{Key: "more", Value: words}))
	var text bytes.Buffer
	writeYAML(&text, "steps", steps)
	document, err := yamlread.ReadOneStrict("rule.yaml", text.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if !jsontree.Equal(document.Value.Get("steps"), steps) || strings.Count(text.String(), "\n") != 9 {
		t.Errorf("want the same lists, each on three lines below its key, got:\n%s", &text)
	}
}

func TestNumberedRulesSortNextToTheirPolicy(t *testing.T) {
	source := Top(yamlread.Document{})
	written, err := Write(Policy{Name: "web", Numbered: true, Rules: []Rule{
		{Source: source, Kinds: kinds("Service"), Steps: []Step{set("", `{'spec': {'sessionAffinity': 'ClientIP'}}`)}},
		{Source: source, Kinds: kinds("ConfigMap"), Steps: []Step{set("", `{'data': {'a': 'b'}}`)}},
	}}, Options{Catalog: kubeschema.NewCatalog()})
	if err != nil {
		t.Fatal(err)
	}
	if rules := written.Rules.Rules(); rules[0].Name != "web" || rules[1].Name != "web-2" {
		t.Errorf("want the names web and web-2, got:\n%s", written.YAML)
	}
}
