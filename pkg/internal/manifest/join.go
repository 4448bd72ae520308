package manifest

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// Join returns the revised files as one stream. A single file keeps its
// encoding. Several are UTF-8, with --- between them unless all are JSON.
func Join(files []*File) []byte {
	if len(files) == 1 {
		return files[0].Bytes()
	}
	var texts [][]byte
	for _, file := range files {
		if text := file.text(); len(text) > 0 {
			texts = append(texts, terminate(text))
		}
	}
	if !slices.ContainsFunc(texts, func(text []byte) bool { return !json.Valid(text) }) {
		return bytes.Join(texts, nil)
	}
	var stream []byte
	for i, text := range texts {
		// kubectl takes a stream that starts with a brace for JSON throughout.
		if (i > 0 || json.Valid(text)) && !bytes.HasPrefix(text, []byte("---")) {
			stream = append(stream, "---"+lineBreakOf(text)...)
		}
		stream = append(stream, text...)
	}
	return stream
}

// terminate ends text with a line break, and keeps the break out of its last value.
func terminate(text []byte) []byte {
	if isTerminated(text) {
		return text
	}
	var last yamldoc.Source
	for document, err := range yamldoc.Documents("", text) {
		if err != nil {
			return append(text, lineBreakOf(text)...)
		}
		last = document.Source
	}
	if last.Offset+len(last.Text) < len(text) {
		return append(text, lineBreakOf(text)...)
	}
	e := newEditor(last, nil)
	e.closeBlockScalar(e.root)
	return append(text[:last.Offset:last.Offset], e.spliced()...)
}
