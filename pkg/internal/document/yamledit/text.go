package yamledit

import (
	"bytes"
	"strings"
)

// source is a document's text, with a line break at its end. Its methods take
// and return offsets, and never look past the end.
type source string

func isTerminated(text []byte) bool { return len(text) == 0 || isBreak(text[len(text)-1]) }

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || isBreak(c) }

// lineBreakOf returns the first line break in text, or \n if it has none.
func lineBreakOf(text []byte) string {
	i := bytes.IndexAny(text, "\r\n")
	switch {
	case i < 0:
		return "\n"
	case bytes.HasPrefix(text[i:], []byte("\r\n")):
		return "\r\n"
	default:
		return string(text[i])
	}
}

func (s source) at(i int) byte {
	if i >= len(s) {
		return '\n'
	}
	return s[i]
}

// until returns the first offset from i on that has one of the given bytes.
func (s source) until(i int, stops string) int {
	for i < len(s) && strings.IndexByte(stops, s[i]) < 0 {
		i++
	}
	return min(i, len(s))
}

func (s source) skipSpaces(i int) int {
	for s.at(i) == ' ' || s.at(i) == '\t' {
		i++
	}
	return i
}

// nextToken skips white space, line breaks and comments.
func (s source) nextToken(i int) int {
	for i < len(s) && (isSpace(s[i]) || s[i] == '#') {
		if s[i] == '#' {
			i = s.lineEnd(i)
		} else {
			i++
		}
	}
	return min(i, len(s))
}

func (s source) lineEnd(i int) int { return s.until(i, "\r\n") }

func (s source) nextLine(i int) int {
	i = s.lineEnd(i)
	if strings.HasPrefix(string(s[i:]), "\r\n") {
		i++
	}
	return min(i+1, len(s))
}

func (s source) column(i int) int { return i - strings.LastIndexAny(string(s[:i]), "\r\n") - 1 }

// indentBefore returns the white space before i, and whether the line starts with it.
func (s source) indentBefore(i int) (indent string, startsLine bool) {
	before := strings.TrimRight(string(s[:i]), " \t")
	return string(s[len(before):i]), before == "" || isBreak(before[len(before)-1])
}

func (s source) startsLine(i int) bool {
	_, starts := s.indentBefore(i)
	return starts
}

// endsLine reports whether nothing but a comment follows i on its line.
func (s source) endsLine(i int) bool {
	next := s.at(s.skipSpaces(i))
	return next == '#' || isBreak(next)
}

// pastComments goes from the start of a line past the comments that are
// indented beyond column, which belong to what is above them.
func (s source) pastComments(i, column int) int {
	for line := i; line < len(s); line = s.nextLine(line) {
		first := s.skipSpaces(line)
		switch {
		case s.at(first) == '#' && first-line > column:
			i = s.nextLine(line)
		case !isBreak(s.at(first)):
			return i
		}
	}
	return i
}

// mayEndBlockScalar reports whether the lines from i on would stay out of a
// block scalar that ended there, and whose key or dash is at column.
func (s source) mayEndBlockScalar(i, column int) bool {
	for ; i < len(s); i = s.nextLine(i) {
		first := s.skipSpaces(i)
		if first-i > column || strings.Contains(string(s[i:first]), "\t") {
			return false
		}
		if !isBreak(s.at(first)) {
			break
		}
	}
	return true
}
