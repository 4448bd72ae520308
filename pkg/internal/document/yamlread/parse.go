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

// parse reads a section as JSON if it is JSON, and otherwise as YAML, as kubectl does.
func parse(section Source) ([]Source, *Error) {
	var jsonErr *Error
	if startsLikeJSON.Match(section.Text) {
		sources, err := parseJSON(section)
		if err == nil {
			return sources, nil
		}
		jsonErr = err
	}
	syntax, err := parseYAML(section.Text)
	switch {
	case err != nil && jsonErr != nil:
		// It is neither, and starts like JSON, so that is most likely what its author meant.
		return nil, jsonErr
	case err != nil:
		return nil, diagnose(section.Text, err)
	case syntax == nil:
		return nil, nil
	}
	section.Syntax = syntax
	return []Source{section}, nil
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
