package offline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	kubectl "sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
	"github.com/kubegraft/kubegraft/test/helpers/property"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const typeOfMap = "apiVersion: v1\nkind: ConfigMap\n"

// usualItems are typed as if each were a document. None keeps a List from being cut.
var usualItems = []string{
	typeOfMap + "metadata:\n  name: a",
	typeOfMap + "metadata: # who\n  name: b\n  # labels: none\n\n# margin",
	typeOfMap + "metadata:\n  name: settled\n  labels:\n    team: shop\ndata:\n  script: \"p\\nq\\n\"",
	typeOfMap + "metadata:\n  name: c\ndata:\n  text: |\n    items:\n    - kind: Pod\n\n    # text",
	typeOfMap + "metadata:\n  name: d\ndata:\n  keep: |+\n    text\n\n  old: goes",
	typeOfMap + "data:\n  old: >-\n    goes\nmetadata:\n  name: plain\n    goes on",
	typeOfMap + "metadata:\n  name: fails\n  annotations: &unused\n    a: b",
	"{apiVersion: v1, kind: ConfigMap,\n metadata: {name: flow}}",
	"apiVersion: v1\nkind: Deployment\nmetadata:\n  name: unknown",
	"kind: ConfigMapList\napiVersion: v1\nitems:\n- metadata:\n    name: inner\n- metadata: {name: second}",
	"kind: List\nitems: []",
}

// unusualItems are faults, and what can only be read or edited in the whole List. A line
// that starts with < goes in the column of the dashes, and one with ^ in the margin.
var unusualItems = []string{
	typeOfMap + "metadata: &shared\n  name: anchor",
	typeOfMap + "metadata: *shared",
	typeOfMap + "metadata:\n  <<: *shared\n  namespace: merged",
	typeOfMap + "metadata:\n    name: wide\n    finalizers:\n        - a/b",
	"\n" + typeOfMap + "metadata: {name: below}",
	typeOfMap + "metadata: {name: e}\ndata:\n  text: \"one\n<- kind: Pod\n<- two\"",
	typeOfMap + "metadata: {name: f}\ndata:\n  text: 'one\n^kind: PodList\n^items:\n<- two'",
	typeOfMap + "metadata: {name: g,\n^namespace: margin}",
	typeOfMap + "metadata: {name: h}\ndata:\n  text: 'never closed",
	typeOfMap + "metadata:\n  name: once\n  name: twice",
	typeOfMap + "metadata:\n  name: i # caf\xe9",
	typeOfMap + "metadata:\n  name: j\ndata:\n  lost: \uFFFD",
	typeOfMap + "data:\n  text: one\u0085      two\nmetadata:\n  name: k",
	typeOfMap + "metadata:\n\tname: tab",
	typeOfMap + "metadata: {{ .Values.metadata }}",
	typeOfMap + "metadata: {name: l}\n? data",
	"apiVersion: v1\nkind: Pod\nmetadata: {name: braceless}\nspec: {containers: [name: c]}",
	"metadata:\n  name: untyped",
	"5",
	"",
}

// envelope is the text of a List before and after its items.
type envelope struct{ head, tail string }

const functionConfig = "functionConfig:\n  apiVersion: kubegraft.io/v1alpha1\n  kind: Mutation\n  metadata: {name: own}\n  spec:\n    match: {kinds: [ConfigMap]}\n"

var usualEnvelopes = []envelope{
	{"apiVersion: v1\nitems:\n", "kind: List\nmetadata:\n  resourceVersion: \"\"\n"},
	{"apiVersion: v1\nkind: List\nitems:\n", ""},
	{"# top\n---\nkind: List\n\nitems: # all\n\n# first\n", "# last\n"},
	{"apiVersion: v1\nkind: ConfigMapList\nitems:\n", "...\n---\n" + configMap},
	{"kind: ResourceList\nitems:\n", functionConfig + "    steps: [{set: {data: {own: rule}}}]\n"},
}

var unusualEnvelopes = []envelope{
	{"kind: ResourceList\nitems:\n", functionConfig + "    stesp: []\n"},
	{"%YAML 1.1\n---\nkind: List\nitems:\n", "note: |\n  text\n"},
	{"kind: List\nmetadata: &shared\n    name: head\nitems:\n", ""},
	{"kind: List\nitems:\n", "metadata: *shared\n"},
	{"kind: List\nitems:\n", "# it's\nnote: x\n"},
	{"kind: List\nitems:\n", "items: []\n"},
	{"kind: List\nitems:\n", "<<: {items: []}\n"},
	{"kind: List\nitems:\n", "kind: Other\n"},
	{"kind: List\nitems:\n", "a: b: c\n"},
	{"kind: List\nnote: '\nitems:\n", "'\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: real}}\n"},
	{"kind: List\nitems:\nother:\n", ""},
	{"kind: List\nother:\n", ""},
	{"# A list that is no List\n", ""},
	{configMap + "items:\n", ""},
}

// typeList indents the dashes of a List by indent.
func typeList(around envelope, indent string, items []string) string {
	place := strings.NewReplacer("\n<", "\n"+indent, "\n^", "\n", "\n", "\n"+indent+"  ")
	var text strings.Builder
	for _, item := range items {
		text.WriteString(indent + "- " + place.Replace(item) + "\n")
	}
	return around.head + text.String() + around.tail
}

// asJSON returns a YAML text as it is if it is not valid.
func asJSON(text, indent string) string {
	compact, err := kubectl.YAMLToJSON([]byte(text))
	if err != nil {
		return text
	}
	if indent == "" {
		return string(compact) + "\n"
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, compact, "", indent) // It has just been encoded.
	return indented.String() + "\n"
}

func drawList(t *rapid.T) string {
	oneIn := func(n int) bool { return rapid.IntRange(1, n).Draw(t, "chance") == n }
	around := rapid.SampledFrom(usualEnvelopes).Draw(t, "envelope")
	if oneIn(4) {
		around = rapid.SampledFrom(unusualEnvelopes).Draw(t, "envelope")
	}
	items := rapid.SliceOfN(rapid.SampledFrom(usualItems), 2, 8).Draw(t, "items")
	for i := range items {
		if oneIn(8) {
			items[i] = rapid.SampledFrom(unusualItems).Draw(t, "item")
		}
	}
	text := typeList(around, rapid.SampledFrom([]string{"", "  ", "    "}).Draw(t, "indent"), items)
	if oneIn(4) {
		text = asJSON(text, rapid.SampledFrom([]string{"    ", "\t", ""}).Draw(t, "indent"))
		text = strings.Repeat(text, rapid.IntRange(1, 2).Draw(t, "lists"))
	}
	if oneIn(3) {
		text = strings.TrimSuffix(text, "\n")
	}
	if oneIn(3) {
		text = strings.Replace(text, "\n", "\r\n", rapid.SampledFrom([]int{-1, -1, 1, 5}).Draw(t, "breaks"))
	}
	if oneIn(5) {
		text = "\uFEFF" + configMap + "---\n" + text
	}
	return text
}

// rulesForLists add, remove, write a block scalar, and fail on one object.
func rulesForLists(t *testing.T) *rule.Set {
	t.Helper()
	const match = "match: {kinds: [ConfigMap]}, "
	return ruletest.Compile(t,
		match+labelSteps,
		"match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: i}}]",
		match+`steps: [{remove: [data.old]}, {set: {data: {script: "p\nq\n"}}}]`,
		`match: {kinds: [ConfigMap], when: "object.metadata.name == 'fails' && object.data.absent == 'x'"}, `+labelSteps)
}

// transcript returns all that can be seen of a run with pages of some size, in order.
func transcript(t *testing.T, rules *rule.Set, text string, pageSize int) []string {
	var seen recordedNotes
	file := &yamledit.File{Name: "in.yaml", Data: []byte(text)}
	mutator, err := NewMutator(t.Context(), rules, []*yamledit.File{file}, State{}, Options{Notes: &seen, WarnOnFailure: true})
	testenv.Must(t, err)
	mutator.pageSize = pageSize
	err = mutator.MutateFile(t.Context(), file, func(result Result) {
		seen = append(seen, string(result.Value.JSON()))
		for _, outcome := range result.Outcomes {
			seen = append(seen, fmt.Sprintf("%s %s %v", outcome.Object.Locate(), jsontree.EncodePatch(outcome.Edits), outcome.Failures))
			outcome.ReportWarnings(&seen)
		}
	})
	return append(seen, fmt.Sprint(err), string(file.Bytes()), file.Diff())
}

func TestPagesGiveWhatTheWholeListGives(t *testing.T) {
	rules := rulesForLists(t)
	property.Check(t, 1500, func(drawing *rapid.T) {
		text := drawList(drawing)
		size := rapid.SampledFrom([]int{1, 200}).Draw(drawing, "page size")
		if diff := cmp.Diff(transcript(t, rules, text, math.MaxInt), transcript(t, rules, text, size)); diff != "" {
			drawing.Fatalf("%s\n%s", text, diff)
		}
	})
}

// An item that is written afresh is indented as its line is, and a page moves its first item to another line.
func TestAnEmptyJSONItemIsIndentedAsInTheWholeList(t *testing.T) {
	rules := ruletest.Compile(t, "match: {kinds: [ConfigMap]}, "+labelSteps)
	items := slices.Repeat([]string{"{}"}, 40)
	text := `{"apiVersion": "v1", "kind": "ConfigMapList", "items": [` + strings.Join(items, ",\n  ") + "]}\n"
	if diff := cmp.Diff(transcript(t, rules, text, math.MaxInt), transcript(t, rules, text, 1)); diff != "" {
		t.Error(diff)
	}
}

func FuzzPages(f *testing.F) {
	for i, item := range unusualItems {
		items := []string{usualItems[i%len(usualItems)], item, usualItems[0], usualItems[3]}
		f.Add(typeList(usualEnvelopes[i%len(usualEnvelopes)], strings.Repeat(" ", i%3), items))
	}
	f.Add(asJSON(typeList(usualEnvelopes[0], "", usualItems[:3]), " "))
	f.Fuzz(func(t *testing.T, text string) {
		rules := rulesForLists(t)
		if diff := cmp.Diff(transcript(t, rules, text, math.MaxInt), transcript(t, rules, text, 1)); diff != "" {
			t.Fatal(diff)
		}
	})
}

// The property above would also hold if no List were ever cut, or every one were revised whole.
func TestUsualListsAreNeverParsedWhole(t *testing.T) {
	var items []string
	for range 2 * pageSize / len(strings.Join(usualItems, "")) {
		items = append(items, usualItems...)
	}
	texts := map[string]string{}
	for i, around := range usualEnvelopes {
		text := typeList(around, "", items)
		texts[fmt.Sprint(i, " as kubectl prints it")] = text
		texts[fmt.Sprint(i, " indented, with CRLF")] = strings.ReplaceAll(typeList(around, "  ", items), "\n", "\r\n")
		texts[fmt.Sprint(i, " as JSON")] = asJSON(text, "    ")
		texts[fmt.Sprint(i, " as JSON on one line")] = asJSON(text, "")
	}
	edits := []jsontree.Edit{{Op: jsontree.Add, Path: jsontree.Pointer{"items", "0", "new"}, Value: jsontree.NewInt(1)}}
	for name, text := range texts {
		for list, err := range yamlread.PagedManifests(name, []byte(text), pageSize) {
			testenv.Must(t, err)
			if !list.IsCut() {
				t.Fatalf("%s: the List was not cut", name)
			}
			revision := yamledit.NewPagedRevision(list)
			for page := range list.Pages() {
				if _, ok := revision.Revise(page, edits); !ok {
					t.Errorf("%s: the page at %d needs the whole List", name, page.ItemsOffset)
				}
			}
			break // Any other document is not a List.
		}
	}
}

func TestANamespaceOnALaterPageIsFound(t *testing.T) {
	others := slices.Repeat([]string{"apiVersion: v1\nkind: Secret\nmetadata: {name: other}"}, 500)
	items := slices.Concat([]string{configMap + "  namespace: shop"}, others, []string{goldNamespace})
	scenario{
		rules:   labelling(t, "namespaceSelector: {matchLabels: {tier: gold}}"),
		input:   typeList(usualEnvelopes[0], "", items),
		patches: append([]string{teamPatch}, slices.Repeat([]string{noPatch}, len(others)+1)...),
	}.check(t)
}
