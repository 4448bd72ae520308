package yamledit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	kubectl "sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/test/helpers/property"
)

func decode(t fataler, text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// drawEdit draws an edit that fits value.
func drawEdit(t *rapid.T, value *jsontree.Node) jsontree.Edit {
	edit := jsontree.Edit{Op: jsontree.Add, Value: must(jsontree.FromValue(anyValue(t, 2)))(t)}
	for {
		var tokens []string
		for i, entry := range entriesOf(value) {
			if tokens = append(tokens, entry.Key); entry.isItem {
				tokens[i] = strconv.Itoa(i)
			}
		}
		if len(tokens) == 0 || rapid.IntRange(0, 3).Draw(t, "add") == 3 {
			token := "new"
			if value.Kind() == jsontree.Array {
				token = strconv.Itoa(rapid.IntRange(0, len(tokens)).Draw(t, "index"))
			}
			edit.Path = append(edit.Path, token)
			return edit
		}
		token := pick(t, tokens...)
		edit.Path, value = append(edit.Path, token), value.Child(token)
		if !value.IsCollection() || rapid.IntRange(0, 3).Draw(t, "stop") == 3 {
			edit.Op = pick(t, jsontree.Replace, jsontree.Remove)
			return edit
		}
	}
}

// splicesRight makes random edits in text, and checks the outcome against
// another patcher and kubectl's reader.
func splicesRight(t *rapid.T, text string, mostEdits int) (string, []jsontree.Edit) {
	document := must(yamlread.ReadManifests("f", []byte(text)))(t)[0]
	read := func(data []byte) []byte {
		if json.Valid([]byte(text)) {
			return data
		}
		return must(kubectl.YAMLToJSON(data))(t)
	}
	want := read([]byte(text))
	var edits []jsontree.Edit
	for range rapid.IntRange(1, mostEdits).Draw(t, "edits") {
		edit := drawEdit(t, must(jsontree.Parse(want))(t))
		want = must(must(jsonpatch.DecodePatch(jsontree.EncodePatch([]jsontree.Edit{edit})))(t).Apply(want))(t)
		edits = append(edits, edit)
	}
	patch := jsontree.EncodePatch(edits)
	t.Logf("text:\n%s\npatch: %s", text, patch)
	file := &File{Data: []byte(text)}
	revision := must(Revise(document, must(ParsePatch(patch))(t)))(t)
	file.Add(revision)
	t.Logf("output:\n%s", file.Bytes())
	if diff := cmp.Diff(decode(t, want), decode(t, read(file.Bytes()))); diff != "" || revision.Reencoded {
		t.Fatalf("re-encoded: %t\n%s", revision.Reencoded, diff)
	}
	if patched := applyDiff(t, text, file.Diff()); patched != string(revision.Text) {
		t.Fatalf("the diff gives:\n%s", patched)
	}
	return string(file.Bytes()), edits
}

func TestAnyEditsInAnyStyle(t *testing.T) {
	property.Check(t, 2000, func(t *rapid.T) {
		typed := typist{T: t, aliasing: rapid.Bool().Draw(t, "aliasing")}
		typed.collection("", "", 0, 3, false)
		text := typed.text()
		output, _ := splicesRight(t, text, 5)
		if strings.Contains(text, "\r\n") && strings.Count(output, "\n") != strings.Count(output, "\r\n") {
			t.Fatal("the line breaks are mixed")
		}
	})
}

func TestUneditedLinesStay(t *testing.T) {
	property.Check(t, 2000, func(t *rapid.T) {
		typed := typist{T: t}
		typed.collection("", "", 0, 3, false)
		typed.write("/end", "end: true")
		output, edits := splicesRight(t, typed.text(), 1)
		rest := strings.Split(strings.ReplaceAll(output, "\r", ""), "\n")
		for i, line := range typed.lines {
			if mayChange(typed.lines, i, edits[0]) {
				continue
			}
			at := slices.Index(rest, line.text)
			if at < 0 {
				t.Fatalf("lost line %d: %q", i+1, line.text)
			}
			rest = rest[at+1:]
		}
	})
}

// mayChange reports whether an edit concerns line i.
func mayChange(lines []typedLine, i int, edit jsontree.Edit) bool {
	within := func(path, outer string) bool { return strings.HasPrefix(path+"/", outer+"/") }
	target, parent := edit.Path.String(), edit.Path[:len(edit.Path)-1].String()
	inside := func(line typedLine) bool { return line.owner != "" && within(line.owner, target) }
	line := lines[i]
	if line.owner == "" {
		// A comment goes with the value that it is inside, and a blank line may with one that it follows.
		return edit.Op != jsontree.Add && slices.ContainsFunc(lines[:i], inside) && (line.text == "" || slices.ContainsFunc(lines[i:], inside))
	}
	children := map[string]bool{}
	for _, other := range lines {
		if below, ok := strings.CutPrefix(other.owner, parent+"/"); ok {
			children[strings.Split(below, "/")[0]] = true
		}
	}
	// A map or list that starts on its dash's line has no line of its own, and hands that line on.
	sharesDash := !slices.ContainsFunc(lines, func(l typedLine) bool { return l.owner == parent }) && parent != ""
	switch {
	case len(children) == 0:
		return within(parent, line.owner) && !slices.ContainsFunc(lines, func(l typedLine) bool { return strings.HasPrefix(l.owner, line.owner+"/") })
	case edit.Op == jsontree.Add:
		return sharesDash && inside(line) && edit.Path[len(edit.Path)-1] == "0"
	case edit.Op == jsontree.Remove && (line.owner == parent && len(children) == 1 || sharesDash && within(line.owner, parent)):
		return true
	default:
		return inside(line)
	}
}

func TestJSONStaysInItsFormat(t *testing.T) {
	property.Check(t, 2000, func(t *rapid.T) {
		indent := pick(t, "", "  ", "    ", "\t")
		format := func(text []byte) string {
			var out bytes.Buffer
			if err := json.Compact(&out, text); err != nil {
				t.Fatal(err)
			}
			if compact := out.String(); indent != "" {
				out.Reset()
				_ = json.Indent(&out, []byte(compact), "", indent) // It has just been compacted.
			}
			return out.String()
		}
		text := format(must(json.Marshal(map[string]any{"a": anyValue(t, 3), "b": []any{anyValue(t, 2), 1}}))(t))
		if output, _ := splicesRight(t, text, 4); output != format([]byte(output)) {
			t.Fatal("the format has changed")
		}
	})
}

// FuzzRevise turns any document into any other. It may re-encode, but must not fail.
func FuzzRevise(f *testing.F) {
	for _, scalar := range slices.Concat(typedScalars, typedLongScalars) {
		f.Add(fmt.Sprintf("a: &x %s\nb:\n- c: *x # note\n  d: 1", scalar), "a: {b: [1]}\nb: [{d: \"p\\nq\"}, 2]")
	}
	f.Add("{\n \"a\": [1, 2],\n \"b\": {}\n}", "{a: [2], b: {c: d}}")
	f.Add("--- !!map\r\n? a\r\n: &x {k: 1}\r\nb: {<<: [*x], l: 2}\r\n...\r\nc: 1", "{a: {}, b: {k: 2}}")
	f.Fuzz(func(t *testing.T, text, target string) {
		documents, err := yamlread.ReadManifests("f", []byte(text))
		targets, targetErr := yamlread.ReadManifests("f", []byte(target))
		if err != nil || targetErr != nil || len(documents) == 0 || len(targets) == 0 {
			return
		}
		before, after := documents[0].Value, targets[0].Value
		if before.Kind() != jsontree.Object || after.Kind() != jsontree.Object {
			return
		}
		file := &File{Data: []byte(text)}
		file.Add(must(Revise(documents[0], jsontree.Diff(before, after)))(t))
		documents[0].Value = after
		got := must(yamlread.ReadManifests("f", file.Bytes()))(t)
		if !slices.EqualFunc(got, documents, func(a, b yamlread.Document) bool { return jsontree.Equal(a.Value, b.Value) }) {
			t.Fatalf("wrong output:\n%s", file.Bytes())
		}
	})
}
