package yamlread

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	kubectl "sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	data, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRead(t *testing.T) {
	tests := map[string]struct {
		text string
		want []string // line:value
	}{
		"order of keys":      {"b: 1\na: 2", []string{`1:{"b":1,"a":2}`}},
		"empty documents":    {"---\n# note\n---\na: 1\n--- # note\n\n---\nnull\n...\nb: 2\n---", []string{`4:{"a":1}`, `10:{"b":2}`}},
		"same key and value": {"a: {b: 1}\nc: 2\na: {b: 1}", []string{`1:{"a":{"b":1},"c":2}`}},
		"nothing":            {"", nil},
		"CRLF":               {"a: |\r\n  x\r\n---\r\nb: 2\r\n", []string{`1:{"a":"x\n"}`, `4:{"b":2}`}},
		"CR":                 {"a: 1\r---\rb: 2\r", []string{`1:{"a":1}`, `3:{"b":2}`}},
		"joined BOMs":        {"\uFEFFa: é\n---\n\uFEFFb: 2\n\uFEFF---\nc: 3", []string{`1:{"a":"é"}`, `3:{"b":2}`, `5:{"c":3}`}},
		"UTF-16LE":           {utf16(t, unicode.LittleEndian, "a: 😀\r\n"), []string{`1:{"a":"😀"}`}},
		"UTF-16BE JSON":      {utf16(t, unicode.BigEndian, `{"a": "é"}`), []string{`1:{"a":"é"}`}},
		"directive":          {"%YAML 1.1\n---\na: 1\n---\nb: 2", []string{`3:{"a":1}`, `5:{"b":2}`}},
		"value on marker":    {"--- {a: 1}\n--- {b: 2}", []string{`1:{"a":1}`, `2:{"b":2}`}},
		"dashes in text":     {"a: |\n  ---\n---x: 1", []string{`1:{"a":"---\n","---x":1}`}},
		"braces in text":     {"a: '{{ .x }}'\nb: c{{ .y }}", []string{`1:{"a":"{{ .x }}","b":"c{{ .y }}"}`}},
		"long integer":       {"a: 123456789012345678901234567890", []string{`1:{"a":123456789012345678901234567890}`}},
		"kubectl's markers":  {"a: 1\n---# note\nb: 2\n---\u00a0\nc: 3\n---\f\nd: 4", []string{`1:{"a":1}`, `3:{"b":2}`, `5:{"c":3}`, `7:{"d":4}`}},
		"Latin-1 comment":    {"# caf\xe9\na: 1 # \xa9\n", []string{`2:{"a":1}`}},
		"JSON escapes":       {"{\n\t\"a\": \"\\ud83d\\ude00\\/\"\n}", []string{`1:{"a":"😀/"}`}},
		"JSON stream":        {"{\"a\":\n1}\n\n{\"b\":\"yes\"}{\"<<\":1.0}", []string{`1:{"a":1}`, `4:{"b":"yes"}`, `4:{"<<":1}`}},
		"JSON, then YAML":    {"{\"a\": 1}\n---\nb: 2", []string{`1:{"a":1}`, `3:{"b":2}`}},
		"JSON with extras":   {"{\"a\": 1, # note\n}", []string{`1:{"a":1}`}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			documents, err := ReadStrict("f", []byte(test.text))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, d := range documents {
				got = append(got, fmt.Sprintf("%d:%s", d.Line, d.Value.JSON()))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReadErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	}
	const template = "this is not YAML but an unrendered Helm template"
	tests := map[string]struct{ text, want string }{
		"duplicate key":        {"x: 1\n---\na: 1\nb: 2\na: 3", `f:5: duplicate key "a", which has another value on line 3`},
		"no-break indent":      {"a:\n\u00a0\u00a0b: 1\n", "f:2: the key starts with a no-break space"},
		"no-break after key":   {"a:\u00a01\nb: 1\n", "f:1: invalid YAML: the line has a no-break space"},
		"Markdown":             {"```yaml\na: 1\n```\n", "f:1: invalid YAML: the line is a Markdown code fence"},
		"JSON with a comment":  {"// note\n[\n\n{\n\"a\": 1}]", "f:1: a comment starts with #"},
		"duplicate JSON key":   {"{\"a\": 1,\n\"a\": 2}", `f:2: duplicate key "a"`},
		"indentation":          {"x: 1\n---\na:\n  b:\n    c: 1\n    d: 1\n   e: 2\nf: 3\n", "f:7: invalid YAML: did not find expected key"},
		"tab":                  {"a:\n\tb: 1\n", "f:2: invalid YAML: the line is indented with a tab"},
		"open quote":           {"a: 1\nb: \"x\nc: 1\n", "f:2: invalid YAML"},
		"anchor of another":    {"a: &x 1\n---\nb: 1\nc: *x\nd: 1", "f:4: invalid YAML: unknown anchor"},
		"Latin-1":              {"a: 1\nb: caf\xe9\n", "f:2: the text is not UTF-8"},
		"JSON":                 {"{\n\"a\": 1\n\"b\": 2}", "f:3: invalid JSON"},
		"cut JSON":             {"{\"a\": 1}\n{\"a\": [", "f:2: invalid JSON"},
		"infinity":             {"a: .inf", "f:1: .inf is a number that JSON cannot hold"},
		"merge of a scalar":    {"<<: 1", "f:1: << takes a map"},
		"alias in itself":      {"a: &a [*a]", "f:1: alias *a contains itself"},
		"alias bomb":           {bomb, "f:6: aliases expand to more than"},
		"nesting":              {strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "f:1: maps and lists nest more than 1000 deep"},
		"template value":       {"a: 1\nb: {{ .Values.b }}\n", "f:2: " + template},
		"template line":        {"{{- if .Values.on }}\na: 1\n{{- end }}\n", "f:1: " + template},
		"template with quotes": {"a: 1\nb: \"{{ include \"x\" . }}\"\n", "f:2: " + template},
		"not for braces":       {"a: '{{ x }}'\nb: | # note\n  {{ y }}\nc: [\n", "f:4: invalid YAML"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			_, err := ReadStrict("f", []byte(test.text))
			if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

// agreeWithKubectl compares a document's value, or its refusal, with kubectl's.
func agreeWithKubectl(t interface{ Errorf(string, ...any) }, text string) {
	wantJSON, wantErr := kubectl.YAMLToJSON([]byte(text))
	documents, err := ReadManifests("f", []byte(text))
	if err != nil || wantErr != nil {
		if (err == nil) != (wantErr == nil) {
			t.Errorf("%q: got the error %v, and kubectl %v", text, err, wantErr)
		}
		return
	}
	var got, want any
	if err := errors.Join(json.Unmarshal(documents[0].Value.JSON(), &got), json.Unmarshal(wantJSON, &want)); err != nil {
		t.Errorf("%q: %v", text, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%q: %s", text, diff)
	}
}

func TestAgreesWithKubectl(t *testing.T) {
	for word := range strings.FieldsSeq(`yes No ON off y N tRue ~ null Null 0644 0o17 089 0x1F -0x1f 0b101 -0b11 1_000 +1 -0
		1e3 1E-7 1.10 1. .5 -.5 .5_0 1.2.3 12:30:45 2001-12-14 2001-12-14T21:59:43Z 1e999 .nan +.inf - + . _1 100m 1Gi 0.1234567891`) {
		agreeWithKubectl(t, "key: "+word+"\n")
		if Plain(word) != nil {
			agreeWithKubectl(t, word+": value\n")
		}
	}
	for _, text := range []string{
		"a: 18446744073709551615", "a: !!str 1", `a: !!int "1"`, "a: !!float 1", "a: !!int x", "a: !!bool yes", "a: !own 1",
		"a: !!binary aGk=", "a: !!timestamp 2001-12-14", "a: <<", "'<<': 1", "? a\n: 1", "a: &k b\n*k : 1", "[a]: 1",
		"a: &a {x: 1, z: 1}\nb: {<<: *a, x: 2}", "a: &a {x: 1}\nb: {x: 2, <<: *a}",
		"a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc: {<<: [*a, *b]}\nd: {<<: *a, <<: *b}", "a: &a [{x: 1}]\nb: {<<: *a}",
		"a: 1\na: 2", "a: {x: 1}\na: {z: 2}", `{"a": {"x": 1}, "a": null}`, "1: a\n0x1: b", "a: &a {x: 2}\nb: {x: 1, <<: *a, x: 3}", "a:\n\u00a0b: 1",
	} {
		agreeWithKubectl(t, text)
	}
}

func TestWarningsAreToldOnceAndBelongToTheirPart(t *testing.T) {
	documents, err := ReadManifests("f", []byte("first: 1\n---\nsloppy: &x\n  a: 1\n  a: 2\ncopy: *x\nclean: {a: 1, a: 1}\n"))
	if err != nil {
		t.Fatal(err)
	}
	const want = `f:5: duplicate key "a", which has another value on line 4`
	if got := fmt.Sprint(documents[0].Warnings, documents[1].Warnings); got != "[] ["+want+"]" {
		t.Errorf("got the warnings %s, want only %s", got, want)
	}
	if err := documents[1].At("sloppy").CheckStrictly(); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if err := documents[1].At("clean").CheckStrictly(); err != nil {
		t.Errorf("got %v for a part with no fault of its own", err)
	}
}

func TestObjects(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: PodList, items: [{a: 1}, {kind: Own}]}": `{"a":1,"apiVersion":"v1","kind":"Pod"}{"kind":"Own"}`,
		"{kind: List, items: [{kind: List, items: [{a: 1}]}]}":          `{"a":1}`,
		"{kind: PodList, items: null}":                                  "",
		"{kind: List}":                                                  "",
		"{kind: AllowList}":                                             `{"kind":"AllowList"}`,
	} {
		documents, err := ReadStrict("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got []byte
		for _, object := range Objects(documents[0]) {
			got = append(got, object.Value.JSON()...)
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	documents, err := ReadStrict("f", []byte(`first: 1
---
kind: List
base: &base
  version: 1.10
  quoted: "1.10"
items:
  - name: a
  - <<: *base
    flag:
      yes
    copy: *base
`))
	if err != nil {
		t.Fatal(err)
	}
	objects := Objects(documents[1])
	if got := objects[1]; len(objects) != 2 || got.Line != 9 || got.Path.String() != "/items/1" {
		t.Fatalf("got %d objects, the second at line %d and %s", len(objects), got.Line, got.Path)
	}
	for path, want := range map[string]string{
		"flag": "10 yes", "version": "5 1.10", "quoted": "6 ", "copy": "12 ", "copy/version": "5 1.10", "flag/x": "10 ", "x": "9 ",
	} {
		pointer := jsontree.Pointer(strings.Split(path, "/"))
		if got := fmt.Sprint(objects[1].LineOf(pointer), " ", objects[1].Spelling(pointer)); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func BenchmarkReadManifests(b *testing.B) {
	text := []byte("apiVersion: v1\nkind: Pod\nspec:\n  containers:\n" + strings.Repeat("  - name: web\n    image: web:1\n    ports:\n    - containerPort: 80\n", 10))
	for b.Loop() {
		if _, err := ReadManifests("f", text); err != nil {
			b.Fatal(err)
		}
	}
}
