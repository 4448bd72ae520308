package yamlread

import (
	"bytes"
	"math"
	"regexp"
	"sort"
	"strconv"
	"unicode/utf8"
)

// bisectLimit is the size of the largest document that is parsed again and
// again to find the very line of its fault.
const bisectLimit = 1 << 20

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// diagnose turns the parser's error into one that names the line and the likely cause.
func diagnose(text []byte, err error) *Error {
	if template := findTemplate(text); template != nil {
		return template
	}
	var starts []int
	for offset, line := range lines(text) {
		starts = append(starts, offset)
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return errorAt(len(starts), "the text is not UTF-8; save the file as UTF-8, or as UTF-16 with a byte order mark")
		}
	}
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if len(text) <= bisectLimit {
		line = firstBadLine(text, starts)
	}
	line = min(max(line, 1), len(starts))
	for _, slip := range slips {
		for at := line; at >= max(line-slip.reach, 1); at-- {
			if slip.line.Match(text[starts[at-1]:]) {
				return errorAt(at, "%s", slip.cause)
			}
		}
	}
	return errorAt(line, "invalid YAML: %s", parts[2])
}

const noBreakSpace = "\u00a0"

// slips are causes that are hard to see, or that the parser's message would hide.
var slips = []struct {
	line *regexp.Regexp
	// reach is how many lines later the parser may notice it.
	reach int
	cause string
}{
	{regexp.MustCompile(`^ *\t`), 0, "invalid YAML: the line is indented with a tab; use spaces"},
	{regexp.MustCompile(`^([ -]*|[^\r\n#"']*:)` + noBreakSpace), 1, "invalid YAML: the line has a no-break space (U+00A0) where a plain one belongs"},
	{regexp.MustCompile("^```"), 0, "invalid YAML: the line is a Markdown code fence; remove it"},
	{regexp.MustCompile(`^[^\r\n#"']*: *\[[^\r\n#"']*\w\[`), 0, "invalid YAML: between [ and ], an item that has brackets must be quoted"},
	{regexp.MustCompile(`^/[/*]`), math.MaxInt, "a comment starts with # in YAML, and JSON has none"},
}

// firstBadLine returns how many lines it takes to get the error that the whole
// text gets. The parser names the line where the enclosing map starts instead.
func firstBadLine(text []byte, starts []int) int {
	// For a map on the first line, the parser's message would move with the end of the text.
	padded := append([]byte("\n"), text...)
	_, whole := parseYAML(padded)
	return 1 + sort.Search(len(starts)-1, func(i int) bool {
		_, err := parseYAML(padded[:1+starts[i+1]])
		return err != nil && whole != nil && err.Error() == whole.Error()
	})
}

var (
	quotedOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'|(^|\s)#.*`)
	blockHeader     = regexp.MustCompile(`(^|\s)[|>][-+0-9]*\s*$`)
	// An action that is a line or a value of its own, or one whose quotes end the string around it.
	bareAction   = regexp.MustCompile(`(^|[-:,\[]\s|\[)\s*\{\{`)
	quotedAction = regexp.MustCompile(`^[^#']*"[^"]*\{\{[^"}]*"[^}]*\}\}`)
)

// findTemplate reports the first Go template action in text that is not inside a string.
func findTemplate(text []byte) *Error {
	const outside = -1
	number, blockIndent := 0, outside
	for _, line := range lines(text) {
		number++
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		if blockIndent != outside && (indent > blockIndent || indent == len(line)) {
			continue
		}
		bare := quotedOrComment.ReplaceAll(line, []byte("_"))
		if bareAction.Match(bare) || quotedAction.Match(line) {
			return errorAt(number, "this is not YAML but an unrendered Helm template; render it first with helm template, or quote the {{ }} if it is meant as text")
		}
		if blockIndent = outside; blockHeader.Match(bytes.TrimSuffix(bare, []byte("_"))) {
			blockIndent = indent
		}
	}
	return nil
}
