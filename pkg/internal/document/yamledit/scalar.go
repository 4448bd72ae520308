package yamledit

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// maxSimpleKey is the length past which YAML wants a ? before a key.
const maxSimpleKey = 1000

var (
	plainStart = regexp.MustCompile(`^([\pL\pN/_$(^]|\.[\pL/]|\.\./|--?[\pL\pN])`)
	// Strings to kubectl, but a date, a time or a number to other YAML readers.
	typedElsewhere = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?([Tt ].*)?|-?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|-?0x[[:xdigit:]_]+|-?[\d_.]+[eE][-+]?\d+)$`)
)

// inlineInBlock writes a string on one line, in the given quotes if they can hold it,
// and otherwise in none if it needs none.
func inlineInBlock(text string, quotes yaml.Style) string {
	if quotes&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0 && fitsPlain(text) {
		return text
	}
	return quoted(text, quotes)
}

// inlineInFlow is inlineInBlock for a string between brackets, where more characters need quotes.
func inlineInFlow(text string, quotes yaml.Style) string {
	if strings.ContainsAny(text, ",[]{}?:") {
		return quoted(text, quotes)
	}
	return inlineInBlock(text, quotes)
}

// quoted writes a string in single quotes if those are asked for and can hold it,
// and otherwise in double quotes.
func quoted(text string, quotes yaml.Style) string {
	if quotes&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(text, isUnprintable) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	// Each of Go's escapes is one of YAML's too.
	return strconv.Quote(text)
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

// fitsPlain reports whether every YAML reader takes text, without quotes, for this very string.
func fitsPlain(text string) bool {
	if !plainStart.MatchString(text) || typedElsewhere.MatchString(text) || strings.ContainsFunc(text, isUnprintable) {
		return false
	}
	looksLikeKey := strings.Contains(text, ": ") || strings.HasSuffix(text, ":")
	hasComment := strings.Contains(text, " #")
	if looksLikeKey || hasComment || strings.HasSuffix(text, " ") {
		return false
	}
	return yamlread.Plain(text).Kind() == jsontree.String
}

// fitsLiteral reports whether a string is best written as a block scalar: it has
// several lines or replaces such a scalar, and has no white space at its edges.
func fitsLiteral(text string, old yaml.Style) bool {
	if !strings.Contains(text, "\n") && old&yaml.LiteralStyle == 0 {
		return false
	}
	body := strings.TrimSuffix(text, "\n")
	if body == "" || body != strings.TrimSpace(body) {
		return false
	}
	needsEscape := func(r rune) bool { return isUnprintable(r) && r != '\n' && r != '\t' }
	return !strings.ContainsFunc(body, needsEscape)
}

// literal writes a block scalar whose lines start at column.
func literal(text string, column int) string {
	var block strings.Builder
	body, endsInBreak := strings.CutSuffix(text, "\n")
	block.WriteString("|")
	if !endsInBreak {
		block.WriteString("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		block.WriteString("\n")
		if line != "" {
			block.WriteString(strings.Repeat(" ", column) + line)
		}
	}
	return block.String() + "\n"
}
