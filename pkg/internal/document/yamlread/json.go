package yamlread

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

var startsLikeJSON = regexp.MustCompile(`^\s*(\[|\{\s*["}])`)

// splitJSON returns each value of a JSON stream, checked but not yet parsed.
func splitJSON(section Source) ([]Source, *Error) {
	decoder := newJSONDecoder(section.Text)
	var values []Source
	linesBefore := section.linesBefore
	for {
		start := int(decoder.InputOffset())
		err := skipTokens(decoder)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		end := int(decoder.InputOffset())
		if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			end = min(int(syntactic.ByteOffset), len(section.Text))
			err = syntactic.Err
		}
		if err != nil {
			return nil, errorAt(countBreaks(section.Text[:end])+1, "invalid JSON: %v", err)
		}
		text := section.Text[start:end]
		values = append(values, Source{Text: text, Offset: section.Offset + start, linesBefore: linesBefore, isJSON: true})
		linesBefore += countBreaks(text)
	}
}

// newJSONDecoder lets a duplicate key through. The converter warns of it, and names both its lines.
func newJSONDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
}

// skipTokens reads a top-level value as parseJSON does, and so meets any error that it would.
func skipTokens(decoder *jsontext.Decoder) error {
	for {
		if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() == 0 {
			return err
		}
	}
}

// parseJSON returns the syntax that a JSON value would have as YAML. The YAML
// parser itself refuses some JSON: long keys, \/ and surrogate pairs.
func parseJSON(text []byte) (*yaml.Node, error) {
	p := jsonParser{text: text, decoder: newJSONDecoder(text), line: 1}
	return p.value()
}

type jsonParser struct {
	text    []byte
	decoder *jsontext.Decoder
	// offset is how far lines have been counted.
	offset int
	// line is the line of offset.
	line int
}

// advance counts the lines up to an offset.
func (p *jsonParser) advance(to int) {
	for p.offset < min(to, len(p.text)) {
		size := breakSize(p.text[p.offset:])
		if size > 0 {
			p.line++
		}
		p.offset += max(size, 1)
	}
}

func (p *jsonParser) value() (*yaml.Node, error) {
	rest := bytes.TrimLeft(p.text[p.decoder.InputOffset():], " \t\r\n,:")
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	p.advance(len(p.text) - len(rest))
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token.Kind() {
	case '{':
		n.Kind = yaml.MappingNode
		return n, p.content(n, '}')
	case '[':
		n.Kind = yaml.SequenceNode
		return n, p.content(n, ']')
	case '"':
		n.Style = yaml.DoubleQuotedStyle
	}
	n.Value = token.String()
	return n, nil
}

func (p *jsonParser) content(parent *yaml.Node, closer jsontext.Kind) error {
	parent.Style = yaml.FlowStyle
	for p.decoder.PeekKind() != closer {
		child, err := p.value()
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := p.decoder.ReadToken()
	return err
}
