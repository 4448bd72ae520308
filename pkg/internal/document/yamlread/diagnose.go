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
	if startsLikeJSON.Match(text) {
		// It is not YAML, and starts like JSON, so that is most likely what its author meant.
		if _, jsonErr := splitJSON(Source{Text: text}); jsonErr != nil {
			return jsonErr
		}
	}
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
		for at := line; at >= max(line-slip.linesLate, 1); at-- {
			if slip.line.Match(text[starts[at-1]:]) {
				return errorAt(at, "%s", slip.cause)
			}
		}
	}
	return errorAt(line, "invalid YAML: %s", parts[2])
}

const noBreakSpace = "\u00a0"

// slip is a mistake that is hard to see, or that the parser's message would hide.
type slip struct {
	// line matches a line that has the mistake.
	line *regexp.Regexp
	// linesLate is how many lines later the parser may notice it.
	linesLate int
	cause     string
}

var slips = []slip{
	{regexp.MustCompile(`^ *\t`), 0, "invalid YAML: the line is indented with a tab; use spaces"},
	{
		regexp.MustCompile(`^([ -]*|[^\r\n#"']*:)` + noBreakSpace),
		1,
		"invalid YAML: the line has a no-break space (U+00A0) where a plain one belongs",
	},
	{regexp.MustCompile("^```"), 0, "invalid YAML: the line is a Markdown code fence; remove it"},
	{
		regexp.MustCompile(`^[^\r\n#"']*: *\[[^\r\n#"']*\w\[`),
		0,
		"invalid YAML: between [ and ], an item that has brackets must be quoted",
	},
	{regexp.MustCompile(`^/[/*]`), math.MaxInt, "a comment starts with # in YAML, and JSON has none"},
}

// firstBadLine returns how many lines it takes to get the error that the whole
// text gets. The parser names the line where the enclosing map starts instead.
func firstBadLine(text []byte, starts []int) int {
	// The messages are compared, so they must not depend on where the text is cut. For a
	// map on the first line they would, so an empty line is put before it.
	padded := append([]byte("\n"), text...)
	_, whole := parseYAML(padded)
	return 1 + sort.Search(len(starts)-1, func(i int) bool {
		_, err := parseYAML(padded[:1+starts[i+1]])
		return err != nil && whole != nil && err.Error() == whole.Error()
	})
}
