package yamlread

import (
	"bytes"
	"iter"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
)

// lines yields the offset and the text of each line, without its line break.
// The breaks are those of YAML 1.1, so the count agrees with the parser's.
func lines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start := 0
		for i := 0; i < len(text); i++ {
			if size := breakSize(text[i:]); size > 0 {
				if !yield(start, text[start:i]) {
					return
				}
				start = i + size
				i = start - 1
			}
		}
		yield(start, text[start:])
	}
}

// breakSize returns the length of the line break that text starts with, or 0.
func breakSize(text []byte) int {
	if len(text) == 0 || text[0] > '\r' && text[0] < 0xC2 {
		return 0
	}
	for _, lineBreak := range [...]string{"\n", "\r\n", "\r", "\u0085", "\u2028", "\u2029"} {
		if bytes.HasPrefix(text, []byte(lineBreak)) {
			return len(lineBreak)
		}
	}
	return 0
}

// sections cuts text at its --- and ... lines. As in kubectl, each section is
// parsed alone, so an anchor does not reach into the next.
func sections(text []byte) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		start, linesBefore, number := 0, 0, 0
		emit := func(end int) bool {
			// Files joined with cat keep their byte order marks.
			body := bytes.TrimPrefix(text[start:end], []byte(charset.ByteOrderMark))
			return yield(Source{Text: body, Offset: end - len(body), linesBefore: linesBefore})
		}
		prologue, directives := true, false
		for offset, line := range lines(text) {
			number++
			rest, isMarker := cutMarker(line)
			switch {
			case !isMarker:
				directive := prologue && bytes.HasPrefix(line, []byte("%"))
				prologue = prologue && (directive || isBlank(line))
				directives = prologue && (directives || directive)
			case directives:
				prologue, directives = false, false // They belong with the document that this marker starts.
			case !emit(offset):
				return
			case isBlank(rest):
				end := offset + len(line)
				start, linesBefore, prologue = end+breakSize(text[end:]), number, true
			default:
				start, linesBefore, prologue = offset, number-1, false
			}
		}
		emit(len(text))
	}
}

// cutMarker returns what follows the --- or ... that a line starts with.
func cutMarker(line []byte) (rest []byte, found bool) {
	line = bytes.TrimPrefix(line, []byte(charset.ByteOrderMark))
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return nil, false
	}
	rest = line[3:]
	// YAML wants a space here. kubectl cuts the stream before it parses, and also
	// takes a comment or any kind of white space right after the dashes.
	if trimmed := bytes.TrimSpace(rest); line[0] == '-' && isBlank(trimmed) {
		return trimmed, true
	}
	return rest, len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t'
}

// isBlank reports whether a line has nothing but white space and a comment.
func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	return len(line) == 0 || line[0] == '#'
}
