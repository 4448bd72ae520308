package yamlread

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Limits on one file.
const (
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

// in places a fault, whose line counts from the start of source, in a file.
func (e *Error) in(file string, source Source) *Error {
	return &Error{File: file, Line: source.linesBefore + e.Line, Cause: e.Cause}
}

// ReadStrict returns the documents of a file, without the empty ones. It is for rules and
// patches, so what would be a warning in a manifest is an error. Its error is an *Error.
func ReadStrict(file string, data []byte) ([]Document, error) {
	return collect(StrictDocuments(file, data))
}

// ReadManifests is ReadStrict for Kubernetes objects, of which it takes what kubectl takes.
func ReadManifests(file string, data []byte) ([]Document, error) {
	return collect(Manifests(file, data))
}

func collect(stream iter.Seq2[Document, error]) ([]Document, error) {
	var documents []Document
	for document, err := range stream {
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// StrictDocuments is ReadStrict, one document at a time. After an error it goes on from the next separator.
func StrictDocuments(file string, data []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		for document, err := range Manifests(file, data) {
			if len(document.Warnings) > 0 {
				document, err = Document{}, document.Warnings[0]
			}
			if !yield(document, err) {
				return
			}
		}
	}
}

// Manifests is ReadManifests, one document at a time. After an error it goes on from the next separator.
func Manifests(file string, data []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		text := charset.Decode(data)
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
		return yield(Document{}, err.in(r.file, source))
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
		document := Document{File: r.file, Line: source.linesBefore + source.Syntax.Line, Value: value, Source: source, places: c.places}
		for _, warning := range c.warnings {
			document.Warnings = append(document.Warnings, warning.in(r.file, source))
		}
		if !value.IsNull() && !yield(document, nil) {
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
	// Like kubectl, this reads on past bytes that are not UTF-8, as in a comment saved in Latin-1.
	isUTF8 := utf8.Valid(text)
	if !isUTF8 {
		text = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
	}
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
	if !isUTF8 && hasGarbledScalar(&document) {
		return nil, errors.New("a key or a value is not UTF-8")
	}
	return document.Content[0], nil
}

// hasGarbledScalar reports whether a key or a value has U+FFFD, which stands for a character that is lost.
func hasGarbledScalar(n *yaml.Node) bool {
	return strings.ContainsRune(n.Value, utf8.RuneError) || slices.ContainsFunc(n.Content, hasGarbledScalar)
}
