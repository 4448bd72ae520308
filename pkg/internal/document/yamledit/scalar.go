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

// inline writes a string on one line, in the given quotes if they can hold it,
// and otherwise in none if it needs none.
func inline(text string, quotes yaml.Style, inFlow bool) string {
	switch {
	case quotes&yaml.DoubleQuotedStyle != 0 || strings.ContainsFunc(text, isUnprintable):
	case quotes&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case fitsPlain(text) && (!inFlow || !strings.ContainsAny(text, ",[]{}?:")):
		return text
	}
	// Go's escapes are all YAML's too.
	return strconv.Quote(text)
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

func fitsPlain(text string) bool {
	return plainStart.MatchString(text) && !typedElsewhere.MatchString(text) &&
		!strings.Contains(text+" ", ": ") && !strings.Contains(text, " #") && !strings.HasSuffix(text, " ") &&
		yamlread.Plain(text).Kind() == jsontree.String
}

// fitsLiteral reports whether a string is best written as a block scalar: it has
// several lines or replaces such a scalar, and has no white space at its edges.
func fitsLiteral(text string, old yaml.Style) bool {
	body := strings.TrimSuffix(text, "\n")
	return (strings.Contains(text, "\n") || old&yaml.LiteralStyle != 0) && body != "" && body == strings.TrimSpace(body) &&
		!strings.ContainsFunc(body, func(r rune) bool { return isUnprintable(r) && r != '\n' && r != '\t' })
}

// literal writes a block scalar whose lines start at column.
func literal(text string, column int) string {
	var block strings.Builder
	body, clipped := strings.CutSuffix(text, "\n")
	if block.WriteString("|"); !clipped {
		block.WriteString("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		if block.WriteString("\n"); line != "" {
			block.WriteString(strings.Repeat(" ", column) + line)
		}
	}
	return block.String() + "\n"
}
