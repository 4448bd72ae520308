package yamledit

import (
	"encoding/json"
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// typist writes a random document in a random mix of styles. It shares no code with the editor.
type typist struct {
	*rapid.T
	lines []typedLine
	// anchors may be referred to; maps are those among them that can be merged.
	anchors, maps []string
	aliasing      bool
	serial        int
}

// typedLine is a line, and the path of the entry that it spells, unless it is a comment or blank.
type typedLine struct {
	text  string
	owner string
}

var typedScalars = []string{
	"x", "two words", "0644", "yes", "1.10", "~", "", "é😀", "a#b", "http://x/y", "'it''s # not'", `"q\" # not"`, "!!str 5", "{}", "[]",
	"[a, 'b', {c: d}]", "{ a: 1, b: [x] }", `{"a":1,"b":"x"}`, "[a,b,]",
}

// Lines below the first get the entry's indentation.
var typedLongScalars = []string{
	"|\n  text\n\n  # text", "|-\n   text", "|+\n  text\n", ">\n  text\n  more", "| # note\n  - a: b", "plain\n  goes on", "\"open\n  closed\"",
	"[\n  a, # note\n  b\n ]", "{\n  a: 1,\n  b: {},\n }", "[a,\n  b]", "\n  below",
}

func (t *typist) chance(oneIn int) bool { return rapid.IntRange(1, oneIn).Draw(t.T, "chance") == oneIn }

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func (t *typist) write(owner, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		t.lines = append(t.lines, typedLine{strings.TrimRight(line, " "), owner})
	}
}

func (t *typist) name(prefix string) string {
	t.serial++
	return fmt.Sprint(prefix, t.serial)
}

// collection writes a block map or list at column. Its first line starts with first.
func (t *typist) collection(path, first string, column, depth int, isList bool) {
	indent := strings.Repeat(" ", column)
	if !isList && len(t.maps) > 0 && t.chance(4) {
		t.write(path+"/<<", first+"<<: *"+pick(t.T, t.maps...))
		first = indent
	}
	for i := range rapid.IntRange(1, 4).Draw(t.T, "entries") {
		if first == indent && t.chance(4) {
			t.write("", pick(t.T, "", indent+t.name("# note "), t.name("# margin ")))
		}
		if isList {
			t.value(fmt.Sprint(path, "/", i), first+"-", column, depth, true)
		} else {
			key := t.name("k")
			t.value(path+"/"+key, first+fmt.Sprintf(pick(t.T, "%s:", "%s:", `"%s":`, "%s :"), key), column, depth, false)
		}
		first = indent
	}
}

// value writes what follows lead, which ends in a colon or dash at column.
func (t *typist) value(path, lead string, column, depth int, isItem bool) {
	comment := pick(t.T, "", "", t.name("  # tail "))
	if len(t.anchors) > 0 && t.chance(5) {
		t.write(path, lead+" *"+pick(t.T, t.anchors...)+comment)
		return
	}
	anchor := ""
	if t.aliasing && t.chance(3) {
		anchor = t.name("a")
		lead += " &" + anchor
		defer func() { t.anchors = append(t.anchors, anchor) }()
	}
	switch isList := t.chance(2); {
	case depth > 0 && t.chance(2):
		if isItem && anchor == "" && !t.chance(4) {
			t.collection(path, lead+" ", column+2, depth-1, isList)
			return
		}
		t.write(path, lead+comment)
		below := column + pick(t.T, 2, 4, 1)
		if isList && !isItem && t.chance(2) {
			below = column
		}
		t.collection(path, strings.Repeat(" ", below), below, depth-1, isList)
		if !isList && anchor != "" {
			t.maps = append(t.maps, anchor)
		}
	case t.chance(4):
		t.write(path, lead+" "+strings.ReplaceAll(pick(t.T, typedLongScalars...), "\n", "\n"+strings.Repeat(" ", column)))
	default:
		t.write(path, lead+" "+pick(t.T, typedScalars...)+comment)
	}
}

// text returns the lines with one kind of line break, and perhaps none at the end.
func (t *typist) text() string {
	var lines []string
	for _, line := range t.lines {
		lines = append(lines, line.text)
	}
	lineBreak := pick(t.T, "\n", "\r\n")
	return strings.Join(lines, lineBreak) + pick(t.T, lineBreak, lineBreak, "")
}

// anyValue draws a JSON value with strings that are hard to write.
func anyValue(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return pick[any](t, 1, -2.5, true, json.Number("9007199254740993"), "x", "no", "1e3", "", "a: b", "- x", "p\nq\n", "p\n\n q", " p\n", "p\n\n", "<<", "a,b")
	case 1:
		return rapid.StringOfN(rapid.RuneFrom([]rune("a1 :#-'\"\\\n\t.{[é\u2028")), 0, 5, -1).Draw(t, "text")
	case 2:
		return rapid.StringN(0, 4, -1).Draw(t, "text")
	case 3:
		list := []any{}
		for range rapid.IntRange(0, 2).Draw(t, "items") {
			list = append(list, anyValue(t, depth-1))
		}
		return list
	default:
		object := map[string]any{}
		for range rapid.IntRange(0, 2).Draw(t, "members") {
			object[pick(t, "a", "b", "y", "1", "a.io/b", "<<", "a b: c")] = anyValue(t, depth-1)
		}
		return object
	}
}
