package yamlread

import (
	"bytes"
	"iter"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
)

// sectionPart says how far into a section its lines have come.
type sectionPart uint8

const (
	atStart      sectionPart = iota // There have been only blank lines and comments.
	inDirectives                    // There has been a directive, such as %YAML 1.1, and no content.
	inContent
)

// after returns the part that a section is in after one more line, which is not a marker.
func (p sectionPart) after(line []byte) sectionPart {
	switch {
	case p == inContent || isBlank(line):
		return p
	case line[0] == '%':
		return inDirectives
	default:
		return inContent
	}
}

// sections cuts text at its --- and ... lines. As in kubectl, each section is
// parsed alone, so an anchor does not reach into the next.
func sections(text []byte) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		// The section in hand begins at the offset start, after linesBefore lines.
		var start, linesBefore int
		sectionUpTo := func(end int) Source {
			// Files joined with cat keep their byte order marks.
			body := bytes.TrimPrefix(text[start:end], []byte(charset.ByteOrderMark))
			return Source{Text: body, Offset: end - len(body), linesBefore: linesBefore}
		}
		part := atStart
		number := 0
		for offset, line := range lines(text) {
			number++
			rest, isMarker := cutMarker(line)
			if !isMarker {
				part = part.after(line)
				continue
			}
			if part == inDirectives {
				// Directives belong with the document that this marker starts, so it cuts nothing.
				part = inContent
				continue
			}
			if !yield(sectionUpTo(offset)) {
				return
			}
			if isBlank(rest) {
				end := offset + len(line)
				start = end + breakSize(text[end:])
				linesBefore = number
				part = atStart
			} else {
				// The document starts on the marker's line, so its section keeps that line.
				start = offset
				linesBefore = number - 1
				part = inContent
			}
		}
		yield(sectionUpTo(len(text)))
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
