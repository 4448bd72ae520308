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

// parseJSON returns each value of a JSON stream with the syntax that it would
// have as YAML. The YAML parser itself refuses some JSON: long keys, \/ and
// surrogate pairs.
func parseJSON(section Source) ([]Source, *Error) {
	// A duplicate key is let through here. The converter warns of it, and names both its lines.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(section.Text), jsontext.AllowDuplicateNames(true))
	p := jsonParser{text: section.Text, decoder: decoder}
	var sources []Source
	linesBefore := 0
	for {
		start := int(p.decoder.InputOffset())
		p.offset = start
		p.line = 1
		syntax, err := p.value()
		if errors.Is(err, io.EOF) {
			return sources, nil
		}
		if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			p.advance(int(syntactic.ByteOffset))
			err = syntactic.Err
		}
		if err != nil {
			return nil, errorAt(linesBefore+p.line, "invalid JSON: %v", err)
		}
		p.advance(int(p.decoder.InputOffset()))
		sources = append(sources, Source{
			Text:        section.Text[start:p.offset],
			Offset:      section.Offset + start,
			Syntax:      syntax,
			linesBefore: section.linesBefore + linesBefore,
		})
		linesBefore += p.line - 1
	}
}

type jsonParser struct {
	text    []byte
	decoder *jsontext.Decoder
	// offset is how far lines have been counted.
	offset int
	// line is the line of offset, counting from the start of the current top-level value.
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
