package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// Limits on one file.
const (
	// MaxSize is the most bytes that a file may have.
	MaxSize = 128 << 20
	// MaxDepth is how deep maps and lists may nest.
	MaxDepth = 1000

	// Aliases may add this many bytes to a file, and so many more for each byte of its own.
	aliasAllowance = 8 << 20
	aliasRatio     = 10
)

// Error is a fault at one line of a file.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

func errorAt(line int, format string, args ...any) *Error {
	return &Error{Line: line, Cause: fmt.Sprintf(format, args...)}
}

// Read returns the documents of a file, without the empty ones. Its error is an *Error.
func Read(file string, data []byte) ([]Document, error) {
	var documents []Document
	for document, err := range Documents(file, data) {
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// Documents is Read, one document at a time. After an error it goes on from the next separator.
func Documents(file string, data []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		if len(data) > MaxSize {
			yield(Document{}, &Error{file, 1, errTooLarge.Error()})
			return
		}
		text := Decode(data)
		r := reader{file: file, aliasBudget: aliasAllowance + aliasRatio*len(text)}
		for section := range sections(text) {
			if !r.section(section, yield) {
				return
			}
		}
	}
}

type reader struct {
	file        string
	aliasBudget int
}

// section yields the documents between two separators: one of YAML, or any
// number of JSON. It reports whether to go on.
func (r *reader) section(section Source, yield func(Document, error) bool) bool {
	fail := func(source Source, err *Error) bool {
		err.File, err.Line = r.file, source.linesBefore+err.Line
		return yield(Document{}, err)
	}
	sources, err := parse(section)
	if err != nil {
		return fail(section, err)
	}
	for _, source := range sources {
		c := converter{source: source, aliasBudget: &r.aliasBudget, places: make(map[*jsontree.Node]place, len(source.Text)/32)}
		value, err := c.value(source.Syntax, source.Syntax.Line)
		if err != nil {
			return fail(source, err)
		}
		line := source.linesBefore + source.Syntax.Line
		if !value.IsNull() && !yield(Document{File: r.file, Line: line, Value: value, Source: source, places: c.places}, nil) {
			return false
		}
	}
	return true
}

// parse reads a section as JSON if it is JSON, and otherwise as YAML, as kubectl does.
func parse(section Source) ([]Source, *Error) {
	var jsonErr *Error
	if startsLikeJSON.Match(section.Text) {
		var sources []Source
		if sources, jsonErr = parseJSON(section); jsonErr == nil {
			return sources, nil
		}
	}
	var err error
	switch section.Syntax, err = parseYAML(section.Text); {
	case err == nil && section.Syntax == nil:
		return nil, nil
	case err == nil:
		return []Source{section}, nil
	case jsonErr != nil:
		return nil, jsonErr
	default:
		return nil, diagnose(section.Text, err)
	}
}

// parseYAML returns the syntax of the one document in text, or nil if there is none.
func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected text after the end of the document; check the indentation, or put --- between documents")
	}
	return document.Content[0], nil
}
