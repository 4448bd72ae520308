package yamlread

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// split returns the documents between two separators, not yet parsed. As in kubectl,
// they are any number of JSON values if the section is JSON, and otherwise one of YAML.
func split(section Source) []Source {
	if startsLikeJSON.Match(section.Text) {
		if values, err := splitJSON(section); err == nil {
			return values
		}
	}
	return []Source{section}
}

// parse returns the syntax of a document, or nil if it is empty.
func parse(source Source) (*yaml.Node, error) {
	if source.isJSON {
		return parseJSON(source.Text)
	}
	return parseYAML(source.Text)
}

// parseYAML returns the syntax of the one document in text, or nil if there is none.
func parseYAML(text []byte) (*yaml.Node, error) {
	// Like kubectl, this reads on past bytes that are not UTF-8, as in a comment saved in Latin-1.
	isUTF8 := utf8.Valid(text)
	if !isUTF8 {
		text = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, next yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected text after the end of the document; check the indentation, or put --- between documents")
	}
	if !isUTF8 && hasGarbledScalar(&document) {
		return nil, errors.New("a key or a value is not UTF-8")
	}
	return document.Content[0], nil
}

// hasGarbledScalar reports whether a key or a value has U+FFFD, which stands for a character that is lost.
func hasGarbledScalar(n *yaml.Node) bool {
	return strings.ContainsRune(n.Value, utf8.RuneError) || slices.ContainsFunc(n.Content, hasGarbledScalar)
}
