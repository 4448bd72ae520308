package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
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
	hasYAML := slices.ContainsFunc(texts, func(text []byte) bool { return jsonValues(text) == nil })
	if !hasYAML {
		return bytes.Join(texts, nil)
	}
	var stream []byte
	for i, text := range texts {
		if values := jsonValues(text); values != nil {
			text = asYAMLDocuments(values, lineBreakOf(text))
		}
		if i > 0 && !bytes.HasPrefix(text, []byte("---")) {
			stream = append(stream, "---"+lineBreakOf(text)...)
		}
		stream = append(stream, text...)
	}
	return stream
}

// jsonValues returns the values in a text that is nothing but JSON, and otherwise nil.
func jsonValues(text []byte) []json.RawMessage {
	var values []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch {
		case errors.Is(err, io.EOF):
			return values
		case err != nil:
			return nil
		}
		values = append(values, value)
	}
}

// asYAMLDocuments puts --- before the first value too, since kubectl takes a
// stream that starts with a brace for JSON.
func asYAMLDocuments(values []json.RawMessage, lineBreak string) []byte {
	var text []byte
	for _, value := range values {
		text = append(text, "---"+lineBreak...)
		text = append(text, yamlread.Respell(value)...)
		text = append(text, lineBreak...)
	}
	return text
}

// terminate ends text with a line break, and keeps the break out of its last value.
func terminate(text []byte) []byte {
	if isTerminated(text) {
		return text
	}
	var last yamlread.Source
	for document, err := range yamlread.Manifests("", text) {
		if err != nil {
			return append(text, lineBreakOf(text)...)
		}
		last = document.Source
	}
	if last.Offset+len(last.Text) < len(text) {
		return append(text, lineBreakOf(text)...)
	}
	e := newEditor(last)
	e.closeBlockScalar(e.root)
	return append(text[:last.Offset:last.Offset], e.spliced()...)
}
