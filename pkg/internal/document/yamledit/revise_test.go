package yamledit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

type fataler interface {
	Helper()
	Fatal(...any)
}

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// patchOf turns lines such as "add /a {b: 1}" into a patch.
func patchOf(lines string) []byte {
	var patch strings.Builder
	for line := range strings.Lines(lines) {
		op, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, value, hasValue := strings.Cut(rest, " ")
		patch.WriteString("- op: " + op + "\n  path: " + path + "\n")
		if hasValue {
			patch.WriteString("  value: " + value + "\n")
		}
	}
	return []byte(patch.String())
}

// editFirst patches the first document of a file.
func editFirst(t *testing.T, text, patch string) (*File, Revision) {
	t.Helper()
	file := &File{Name: "f", Data: []byte(text)}
	documents := must(yamlread.ReadManifests(file.Name, file.Data))(t)
	revision := must(Revise(documents[0], must(ParsePatch(patchOf(patch)))(t)))(t)
	file.Add(revision)
	return file, revision
}

func TestSplice(t *testing.T) {
	tests := map[string]struct{ text, patch, want string }{
		"new key goes last": {
			"# top\na:   1 # one\n\n# about b\nb: 'x'\n# end\n", "add /c {d: [e]}",
			"# top\na:   1 # one\n\n# about b\nb: 'x'\nc:\n  d:\n  - e\n# end\n"},
		"indentation is followed": {
			"a:\n    b:\n        -   c: 1\n", "add /a/d {e: [{f: 1, g: 2}]}",
			"a:\n    b:\n        -   c: 1\n    d:\n        e:\n            -   f: 1\n                g: 2\n"},
		"inner comments stay inside": {
			"a:\n  b: 1\n  # c: 2\n# about the end\n", "add /d 1\nadd /a/e 1",
			"a:\n  b: 1\n  e: 1\n  # c: 2\nd: 1\n# about the end\n"},
		"scalars keep quotes and comments": {
			"a:  'x'  # c\nb: \"x\"\nc: x\nd: x\n  y\n", "replace /a it's\nreplace /b z\nreplace /c 'yes'\nreplace /d 1",
			"a:  'it''s'  # c\nb: \"z\"\nc: \"yes\"\nd: 1\n"},
		"empty values are filled": {
			"a: {} # c\nb:\nc: null\nd: []\ne: # c\n", "add /a/x 1\nadd /b {x: 1}\nadd /c [1]\nadd /d/0 {x: 1}\nadd /e 1",
			"a: # c\n  x: 1\nb:\n  x: 1\nc:\n- 1\nd:\n- x: 1\ne: 1 # c\n"},
		"last entry is removed": {
			"a: # c\n  b: 1\nc:\n- 1\nd:\n- e: 1\n", "remove /a/b\nremove /c/0\nremove /d/0/e",
			"a: {} # c\nc: []\nd:\n- {}\n"},
		"first item goes above its comment": {
			"a:\n  # about x\n  - \"x\"\n", "add /a/0 w", "a:\n  - \"w\"\n  # about x\n  - \"x\"\n"},
		"key on the dash's line is removed": {
			"- a: 1\n  b: 2 # c\n- - x\n", "remove /0/a\nadd /1/0 w", "- b: 2 # c\n- - w\n  - x\n"},
		"replaced list keeps its equal items": {
			"a:\n- x # one\n- 0644\n- z\n", "replace /a [w, x, 420, q]", "a:\n- w\n- x # one\n- 0644\n- q\n"},
		"block scalars": {
			"a: | # c\n  x\n\n  # text\nb: >+\n  x\n\n", "replace /a \"p\\nq\\n\"\nadd /c \"p\\nq\"",
			"a: | # c\n  p\n  q\nb: >+\n  x\n\nc: |-\n  p\n  q\n"},
		"no block scalar above an inner comment": {
			"a: x\n    # c\n", `replace /a "p\nq"`, "a: \"p\\nq\"\n    # c\n"},
		"removal after a block scalar": {
			"a: |+\n  x\nb:\n  c: 1\n  # inner\n\n# outer\nd: 1\n", "remove /b", "a: |+\n  x\n# outer\nd: 1\n"},
		"flow": {
			"a: { b: 1, c: 2 } # c\nd: [x, 'y']\ne: [x,]\n", "remove /a/c\nadd /d/0 'p,q'\nadd /d/3 z\nadd /e/1 {f: [1]}",
			"a: { b: 1 } # c\nd: [\"p,q\", x, 'y', 'z']\ne: [x, {f: [1]},]\n"},
		"flow on several lines": {
			"a: [\n  x, # one\n  z # two\n]\n", "add /a/2 w", "a: [\n  x, # one\n  z, # two\n  w\n]\n"},
		"JSON": {
			"{\n\t\"a\": {},\n\t\"b\": [1.0],\n\t\"c\": \"\\u00e9\"\n}\n", "add /a/x [v]\nadd /b/1 {k: v}\nadd /d <",
			"{\n\t\"a\": {\n\t\t\"x\": [\n\t\t\t\"v\"\n\t\t]\n\t},\n\t\"b\": [1.0, {\"k\": \"v\"}],\n\t\"c\": \"\\u00e9\",\n\t\"d\": \"<\"\n}\n"},
		"JSON loses its last member": {
			"{\n  \"a\": 1,\n  \"b\": 2\n}", "remove /b", "{\n  \"a\": 1\n}"},
		"compact JSON stream": {
			`{"a":1}` + "\n" + `{"a":1}`, "add /b {c: [1, 2]}", `{"a":1,"b":{"c":[1,2]}}` + "\n" + `{"a":1}`},
		"alias keeps the old value": {
			"a: &x\n  k: 1\nb: *x # c\n", "add /a/l 2", "a: &x\n  k: 1\n  l: 2\nb: # c\n  k: 1\n"},
		"anchor keeps the old value": {
			"a: &x {k: 1}\nb: *x\nc: *x\n", "add /b/l 2", "a: &x {k: 1}\nb:\n  k: 1\n  l: 2\nc: *x\n"},
		"alias stays if both change alike": {
			"a: &x\n  k: &v p\nb: *x\nc: *v\n", "replace /a/k q\nreplace /b/k q\nreplace /c q", "a: &x\n  k: &v q\nb: *x\nc: *v\n"},
		"anchor is removed": {
			"a: &x p\nb: *x\n", "remove /a", "b: p\n"},
		"merged key is overridden": {
			"a: &x {k: 1, l: 1}\nb:\n  <<: *x\n", "replace /a/l 3\nreplace /b/k 2", "a: &x {k: 1, l: 3}\nb:\n  <<: *x\n  k: 2\n  l: 1\n"},
		"merged key is removed": {
			"a: &x {k: 1, l: 1}\nb:\n  <<: *x\n  m: 1\n", "remove /b/k", "a: &x {k: 1, l: 1}\nb:\n  m: 1\n  l: 1\n"},
		"repeated key": {
			"a: 1\nb: {c: 1}\nd: 1\na: 1\nb: {c: 1}\n", "remove /a\nreplace /b/c 2", "b: {c: 2}\nd: 1\nb: {c: 2}\n"},
		"repeated key with another value": {
			"a: 1\nb: {c: 1}\nd: [1, 2]\na: 2\nb: {e: 1}\nd: 3\n", "remove /a\nadd /b/f 2\nreplace /d 4", "b: {c: 1}\nd: [1, 2]\nb: {e: 1, f: 2}\nd: 4\n"},
		"alias in a value that does not count": {
			"a: &x p\nb: *x\nb: q\n", "remove /a", "b: p\nb: q\n"},
		"Latin-1 comment": {
			"a: {b: 1} # caf\xe9\n", "add /a/c 2", "a: {b: 1, c: 2} # caf\xe9\n"},
		"what YAML cannot hold, in JSON": {
			"---\n{\"a\": 1}\n", `add /b {"\x85": "\x7f\u2028"}`, "---\n" + `{"a": 1, "b": {"\u0085": "\u007f\u2028"}}` + "\n"},
		"CRLF, BOM and no final line break": {
			"\uFEFFa: é\r\nb: 1", "add /c {d: \"p\\nq\"}", "\uFEFFa: é\r\nb: 1\r\nc:\r\n  d: |-\r\n    p\r\n    q"},
		"block scalar with no final line break": {
			"a: |\n  x", "add /b 1", "a: |-\n  x\nb: 1"},
		"other documents": {
			"%YAML 1.1\n--- # c\n? a\n: !!str 1\n...\n---\n\n---\nb:    [ 1 ]", "add /c 1", "%YAML 1.1\n--- # c\n? a\n: !!str 1\nc: 1\n...\n---\n\n---\nb:    [ 1 ]"},
		"strings that need quotes": {
			"a: 1\n", `add /b ['1.10', 'on', '', 'a: b', '*x', '{{ x }}', '${x}', '2001-12-14', '1:30', "\t", --flag=x, 1Gi]`,
			"a: 1\nb:\n- \"1.10\"\n- \"on\"\n- \"\"\n- \"a: b\"\n- \"*x\"\n- \"{{ x }}\"\n- ${x}\n- \"2001-12-14\"\n- \"1:30\"\n- \"\\t\"\n- --flag=x\n- 1Gi\n"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			file, revision := editFirst(t, test.text, test.patch)
			if diff := cmp.Diff(test.want, string(file.Bytes())); diff != "" || revision.Reencoded {
				t.Errorf("re-encoded: %t\n%s", revision.Reencoded, diff)
			}
		})
	}
}

func TestReencodesOneDocumentAlone(t *testing.T) {
	// No splice can add a second pair to a map that has no braces.
	file, revision := editFirst(t, "# Source: x\na: [b: 1] # c\n---\nd:   1 # c\n", "add /a/0/e 2")
	want := "# Source: x\na:\n- b: 1\n  e: 2\n---\nd:   1 # c\n"
	if diff := cmp.Diff(want, string(file.Bytes())); diff != "" || !revision.Reencoded {
		t.Errorf("re-encoded: %t\n%s", revision.Reencoded, diff)
	}
}

func TestKeepsUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encode := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String
		file, _ := editFirst(t, must(encode("a: 😀\r\n"))(t), "add /b é")
		if diff := cmp.Diff(must(encode("a: 😀\r\nb: é\r\n"))(t), string(file.Bytes())); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRefusesEditsThatDoNotFit(t *testing.T) {
	documents := must(yamlread.ReadManifests("f", []byte("a: [1]\n")))(t)
	for _, patch := range []string{"add /b/c 1", "replace /b 1", "remove /a/1", "add /a/2 1", "add /a/x 1", "add /a/0/b 1", "add '' 1"} {
		if _, err := Revise(documents[0], must(ParsePatch(patchOf(patch)))(t)); err == nil {
			t.Errorf("%s: got no error", patch)
		}
	}
}

func TestJoin(t *testing.T) {
	tests := map[string]struct {
		texts []string
		want  string
	}{
		"one file":          {[]string{"\uFEFFa: 1"}, "\uFEFFa: 1"},
		"YAML":              {[]string{"\uFEFFa: 1", "", "---\nb: 2\n", "# c", "c: 3\r\n"}, "a: 1\n---\nb: 2\n---\n# c\n---\r\nc: 3\r\n"},
		"block scalar":      {[]string{"a: 1\n---\nb: |\n  x", "c: 3\n"}, "a: 1\n---\nb: |-\n  x\n---\nc: 3\n"},
		"JSON":              {[]string{`{"a":1}`, `{"b":2}`}, "{\"a\":1}\n{\"b\":2}\n"},
		"JSON streams":      {[]string{`{"a":1} {"b":2}`, `{"c":3}`}, "{\"a\":1} {\"b\":2}\n{\"c\":3}\n"},
		"JSON becomes YAML": {[]string{"b: 2", "{\"a\":\"\u0085\"}\n" + `{"c":"\/"}`}, "b: 2\n---\n" + `{"a":"\u0085"}` + "\n---\n" + `{"c":"/"}` + "\n"},
		"both":              {[]string{`{"a":1}`, "b: 2"}, "---\n{\"a\":1}\n---\nb: 2\n"},
	}
	for name, test := range tests {
		var files []*File
		for _, text := range test.texts {
			files = append(files, &File{Data: []byte(text)})
		}
		if diff := cmp.Diff(test.want, string(Join(files))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
