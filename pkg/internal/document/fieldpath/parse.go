package fieldpath

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// The ways in which a path can be wrong.
var (
	ErrSyntax   = errors.New("bad path")
	ErrIndex    = errors.New("list items are chosen by content, as in [name=app], [=value] or [*], never by index")
	ErrEmptyKey = errors.New("a key cannot be empty")
)

// Parse reads a path.
func Parse(text string) (Path, error) {
	path, rest, err := Cut(text)
	if err == nil && rest != "" {
		return nil, syntaxError(`"." or "[" (quote other keys, as in ["a.io/b"])`, rest)
	}
	return path, err
}

// Cut reads the path at the start of text and returns what follows it.
func Cut(text string) (path Path, rest string, err error) {
	if !utf8.ValidString(text) {
		return nil, "", fmt.Errorf("%w: not UTF-8", ErrSyntax)
	}
	if text == "." {
		return Path{}, "", nil
	}
	if strings.HasPrefix(text, "/") {
		return nil, "", fmt.Errorf(`%w: it is dotted, as in metadata.labels["a.io/b"], and not a JSON Pointer`, ErrSyntax)
	}
	p := parser{strings.TrimPrefix(text, ".")}
	for {
		var segment Segment
		switch {
		case p.accept("["):
			segment, err = p.bracket()
		case len(path) == 0 || p.accept("."):
			segment.Key, err = p.name()
		default:
			return path, p.rest, nil
		}
		if err != nil {
			return nil, "", err
		}
		path = append(path, segment)
	}
}

type parser struct{ rest string }

// accept consumes token if the text goes on with it, and reports whether it did.
func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// take consumes the given number of bytes, and returns them.
func (p *parser) take(length int) string {
	text := p.rest[:length]
	p.rest = p.rest[length:]
	return text
}

func (p *parser) skipSpaces() { p.rest = strings.TrimLeft(p.rest, " ") }

func (p *parser) atQuote() bool {
	return strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'")
}

func (p *parser) name() (string, error) {
	length := nameLength(p.rest)
	if length == 0 {
		return "", syntaxError("a field name", p.rest)
	}
	return p.take(length), nil
}

// bracket reads what follows a "[", up to and including the "]".
func (p *parser) bracket() (Segment, error) {
	p.skipSpaces()
	segment, err := p.bracketContent()
	if err != nil {
		return Segment{}, err
	}
	p.skipSpaces()
	if !p.accept("]") {
		return Segment{}, syntaxError(`"]"`, p.rest)
	}
	return segment, nil
}

func (p *parser) bracketContent() (Segment, error) {
	switch {
	case p.atIndex():
		return Segment{}, ErrIndex
	case p.accept("*"):
		return Segment{}, nil // With no key and no tests, it chooses every item.
	case p.atQuote():
		key, err := p.quoted()
		if err == nil && key == "" {
			return Segment{}, ErrEmptyKey
		}
		return Segment{Key: key}, err
	default:
		tests, err := p.tests()
		return Segment{Tests: tests}, err
	}
}

// atIndex reports whether the text goes on with a number and a "]".
func (p *parser) atIndex() bool {
	afterDigits := strings.TrimLeft(p.rest, "-0123456789")
	return afterDigits != p.rest && strings.HasPrefix(afterDigits, "]")
}

// tests reads one or more tests, with commas between them.
func (p *parser) tests() ([]Test, error) {
	var tests []Test
	for {
		field, err := p.testedField()
		if err != nil {
			return nil, err
		}
		value, err := p.value()
		if err != nil {
			return nil, err
		}
		tests = append(tests, Test{Field: field, Value: value})
		p.skipSpaces()
		if !p.accept(",") {
			return tests, nil
		}
	}
}

// testedField reads the dotted names before a test's "=", and the "=". There are
// none in a test of the item itself.
func (p *parser) testedField() ([]string, error) {
	var field []string
	for {
		p.skipSpaces()
		if p.accept("=") {
			return field, nil
		}
		if len(field) > 0 {
			if !p.accept(".") {
				return nil, syntaxError(`"=" (quote a key, as in ["a.io/b"])`, p.rest)
			}
		}
		name, err := p.name()
		if err != nil {
			return nil, err
		}
		field = append(field, name)
	}
}

func (p *parser) value() (string, error) {
	p.skipSpaces()
	if p.atQuote() {
		return p.quoted()
	}
	end := strings.IndexAny(p.rest, ",]")
	if end <= 0 || p.rest[0] == '=' {
		return "", syntaxError(`a value and "]"`, p.rest)
	}
	return strings.TrimRight(p.take(end), " "), nil
}

func (p *parser) quoted() (string, error) {
	if p.accept("'") {
		text, rest, closed := strings.Cut(p.rest, "'")
		if !closed {
			return "", syntaxError("a closing quote", "")
		}
		p.rest = rest
		return text, nil
	}
	decoder := jsontext.NewDecoder(strings.NewReader(p.rest))
	token, err := decoder.ReadToken()
	if err != nil {
		return "", syntaxError("a closed string with JSON's escapes", p.rest)
	}
	p.take(int(decoder.InputOffset()))
	return token.String(), nil
}

func syntaxError(want, rest string) error {
	if rest == "" {
		return fmt.Errorf("%w: want %s at the end", ErrSyntax, want)
	}
	return fmt.Errorf("%w: want %s at %.40q", ErrSyntax, want, rest)
}
