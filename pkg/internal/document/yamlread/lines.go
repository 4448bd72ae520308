package yamlread

import (
	"bytes"
	"iter"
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

// countBreaks returns how many line breaks text has.
func countBreaks(text []byte) int {
	count := -1
	for range lines(text) {
		count++
	}
	return count
}

// breakSize returns the length of the line break that text starts with, or 0.
func breakSize(text []byte) int {
	// Nearly every byte is in this range, and no line break starts with one of them.
	if len(text) == 0 || (text[0] > '\r' && text[0] < 0xC2) {
		return 0
	}
	for _, lineBreak := range [...]string{"\n", "\r\n", "\r", "\u0085", "\u2028", "\u2029"} {
		if bytes.HasPrefix(text, []byte(lineBreak)) {
			return len(lineBreak)
		}
	}
	return 0
}
