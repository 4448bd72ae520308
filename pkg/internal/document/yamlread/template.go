package yamlread

import (
	"bytes"
	"regexp"
)

var (
	quotedOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'|(^|\s)#.*`)
	blockHeader     = regexp.MustCompile(`(^|\s)[|>][-+0-9]*\s*$`)
	// An action that is a line or a value of its own, or one whose quotes end the string around it.
	bareAction   = regexp.MustCompile(`(^|[-:,\[]\s|\[)\s*\{\{`)
	quotedAction = regexp.MustCompile(`^[^#']*"[^"]*\{\{[^"}]*"[^}]*\}\}`)
)

// findTemplate reports the first Go template action in text that is not inside a string.
func findTemplate(text []byte) *Error {
	// blockIndent is the indent of the line that began the block scalar that we are in.
	const outside = -1
	number := 0
	blockIndent := outside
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
		blockIndent = outside
		if blockHeader.Match(bytes.TrimSuffix(bare, []byte("_"))) {
			blockIndent = indent
		}
	}
	return nil
}
