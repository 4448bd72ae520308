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

func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) take(length int) (text string) {
	text, p.rest = p.rest[:length], p.rest[length:]
	return text
}

func (p *parser) skipSpaces() { p.rest = strings.TrimLeft(p.rest, " ") }

func (p *parser) atQuote() bool {
	return strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'")
}

func (p *parser) name() (string, error) {
	if name := p.take(nameLength(p.rest)); name != "" {
		return name, nil
	}
	return "", syntaxError("a field name", p.rest)
}

func (p *parser) bracket() (segment Segment, err error) {
	p.skipSpaces()
	afterDigits := strings.TrimLeft(p.rest, "-0123456789")
	switch {
	case afterDigits != p.rest && strings.HasPrefix(afterDigits, "]"):
		err = ErrIndex
	case p.accept("*"):
	case p.atQuote():
		if segment.Key, err = p.quoted(); err == nil && segment.Key == "" {
			err = ErrEmptyKey
		}
	default:
		segment.Tests, err = p.tests()
	}
	p.skipSpaces()
	if err == nil && !p.accept("]") {
		err = syntaxError(`"]"`, p.rest)
	}
	return segment, err
}

func (p *parser) tests() ([]Test, error) {
	var tests []Test
	for {
		var test Test
		for p.skipSpaces(); !p.accept("="); p.skipSpaces() {
			if len(test.Field) > 0 && !p.accept(".") {
				return nil, syntaxError(`"=" (quote a key, as in ["a.io/b"])`, p.rest)
			}
			name, err := p.name()
			if err != nil {
				return nil, err
			}
			test.Field = append(test.Field, name)
		}
		var err error
		if test.Value, err = p.value(); err != nil {
			return nil, err
		}
		tests = append(tests, test)
		if p.skipSpaces(); !p.accept(",") {
			return tests, nil
		}
	}
}

func (p *parser) value() (string, error) {
	if p.skipSpaces(); p.atQuote() {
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
