package yamlread

import (
	"fmt"
	"iter"
	"math"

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
				err = document.Warnings[0]
				document = Document{}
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
		for paged, err := range PagedManifests(file, data, math.MaxInt) {
			if !yield(paged.First, err) {
				return
			}
		}
	}
}

// PagedManifests is Manifests, but cuts a long List into pages with about pageSize bytes of items.
func PagedManifests(file string, data []byte, pageSize int) iter.Seq2[Paged, error] {
	return func(yield func(Paged, error) bool) {
		text := charset.Decode(data)
		r := reader{file: file, pageSize: pageSize, aliasBudget: aliasAllowance + aliasRatio*len(text)}
		for section := range sections(text) {
			if !r.section(section, yield) {
				return
			}
		}
	}
}

type reader struct {
	file        string
	pageSize    int
	aliasBudget int
}

// section yields the documents between two separators. It reports whether to go on.
func (r *reader) section(section Source, yield func(Paged, error) bool) bool {
	for _, source := range split(section) {
		document, err := r.paged(source)
		if err != nil {
			return yield(Paged{}, err)
		}
		if document.First.Value.IsNull() {
			continue
		}
		if !yield(document, nil) {
			return false
		}
	}
	return true
}

func (r *reader) paged(source Source) (Paged, error) {
	if list, ok := cutIntoPages(r.file, source, r.pageSize); ok {
		return list, nil
	}
	document, err := r.whole(source)
	return Paged{First: document}, err
}

// whole reads a document in one piece. If it is empty, its value is null.
func (r *reader) whole(source Source) (Document, error) {
	syntax, err := parse(source)
	if err != nil {
		return Document{}, diagnose(source.Text, err).in(r.file, source)
	}
	if syntax == nil {
		return Document{}, nil
	}
	source.Syntax = syntax
	return r.convert(source)
}

// convert returns the document of a source that has been parsed.
func (r *reader) convert(source Source) (Document, error) {
	c := converter{source: source, aliasBudget: &r.aliasBudget, places: make(map[*jsontree.Node]place, len(source.Text)/32)}
	value, err := c.value(source.Syntax, source.Syntax.Line)
	if err != nil {
		return Document{}, err.in(r.file, source)
	}
	document := Document{
		File:   r.file,
		Line:   source.linesBefore + source.Syntax.Line,
		Value:  value,
		Source: source,
		places: c.places,
	}
	for _, warning := range c.warnings {
		document.Warnings = append(document.Warnings, warning.in(r.file, source))
	}
	return document, nil
}
