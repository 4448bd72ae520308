package gatekeeper

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// location is a path in Gatekeeper's syntax, which allows white space between any two tokens:
//
//	location = part { "." part }
//	part     = name [ "[" name ":" ( "*" | name | digits ) "]" ]
//	name     = word | quoted
//
// A word is letters, digits, "_" and "-", and does not start with a digit. Quotes are double or
// single, and a backslash in them stands for the character that follows it, whichever that is.
type location []segment

// segment is a field of a map, or some items of a list.
type segment struct {
	choice choice
	// key is the field of the map, or the field by which the items are chosen.
	key string
	// value is the text that the chosen items have in that field.
	value string
}

type choice uint8

const (
	mapField choice = iota
	everyItem
	itemByString
	itemByNumber
)

// longestLocation is far more segments than any object is deep. It bounds the steps that one mutator can become.
const longestLocation = 64

func (s segment) isItems() bool { return s.choice != mapField }

func (s segment) isKeyed() bool { return s.choice == itemByString || s.choice == itemByNumber }

// keyValue returns what a keyed segment's items have in their key. Gatekeeper tells 80 from "80".
func (s segment) keyValue() *jsontree.Node {
	if s.choice == itemByString {
		return jsontree.NewString(s.value)
	}
	number, _ := strconv.ParseInt(s.value, 10, 64) // The parser has checked it.
	return jsontree.NewInt(number)
}

// path returns the location in kubegraft's own syntax.
func (l location) path() fieldpath.Path {
	path := make(fieldpath.Path, len(l))
	for i, s := range l {
		switch {
		case s.isKeyed():
			path[i].Tests = []fieldpath.Test{{Field: []string{s.key}, Value: s.value}}
		case !s.isItems():
			path[i].Key = s.key
		}
	}
	return path
}

func (l location) last() segment { return l[len(l)-1] }

func (l location) startsWith(prefix location) bool {
	return len(prefix) <= len(l) && slices.Equal(l[:len(prefix)], prefix)
}

// lengthThroughLast returns the length of the shortest prefix that has every segment which passes a test.
func (l location) lengthThroughLast(test func(segment) bool) int {
	for i, s := range slices.Backward(l) {
		if test(s) {
			return i + 1
		}
	}
	return 0
}

func parseLocation(text string) (location, error) {
	p := locationParser{rest: text}
	var parsed location
	for {
		key, err := p.name("a field")
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, segment{key: key})
		if p.skip("[") {
			items, err := p.items()
			if err != nil {
				return nil, err
			}
			parsed = append(parsed, items)
		}
		if len(parsed) > longestLocation {
			return nil, fmt.Errorf("it has more than %d parts", longestLocation)
		}
		if p.skip(".") {
			continue
		}
		if p.rest != "" {
			return nil, p.want(`"." or the end`)
		}
		return parsed, nil
	}
}

type locationParser struct{ rest string }

// items reads what follows an opening bracket.
func (p *locationParser) items() (segment, error) {
	key, err := p.name("a key")
	if err != nil {
		return segment{}, err
	}
	if !p.skip(":") {
		return segment{}, p.want(`":"`)
	}
	items := segment{key: key}
	switch {
	case p.skip("*"):
		items.choice = everyItem
	case p.rest != "" && isDigit(rune(p.rest[0])):
		items.choice = itemByNumber
		items.value, err = p.number()
	default:
		items.choice = itemByString
		items.value, err = p.name(`a value or "*"`)
	}
	if err != nil {
		return segment{}, err
	}
	if !p.skip("]") {
		return segment{}, p.want(`"]"`)
	}
	return items, nil
}

// number returns its digits without leading zeros, which do not make it octal.
func (p *locationParser) number() (string, error) {
	number, err := strconv.ParseInt(p.take(isDigit), 10, 64)
	if err != nil {
		return "", errors.New("a number is too large")
	}
	return strconv.FormatInt(number, 10), nil
}

func (p *locationParser) name(role string) (string, error) {
	p.take(isSpace)
	if p.rest == "" {
		return "", p.want(role)
	}
	first := rune(p.rest[0])
	switch {
	case first == '"' || first == '\'':
		return p.quoted(first)
	case isInWord(first) && !isDigit(first):
		return p.take(isInWord), nil
	default:
		return "", p.want(role)
	}
}

func (p *locationParser) quoted(quote rune) (string, error) {
	var text strings.Builder
	inside := p.rest[1:]
	isEscaped := false
	for i, c := range inside {
		switch {
		case isEscaped:
			text.WriteRune(c)
			isEscaped = false
		case c == '\\':
			isEscaped = true
		case c == quote:
			p.rest = inside[i+1:]
			return text.String(), nil
		default:
			text.WriteRune(c)
		}
	}
	return "", errors.New("a quote is not closed")
}

// skip passes over white space, and then over a token if that is next.
func (p *locationParser) skip(token string) bool {
	p.take(isSpace)
	rest, found := strings.CutPrefix(p.rest, token)
	p.rest = rest
	return found
}

// take consumes the characters at the start that pass a test.
func (p *locationParser) take(test func(rune) bool) string {
	rest := strings.TrimLeftFunc(p.rest, test)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *locationParser) want(wanted string) error {
	if p.rest == "" {
		return fmt.Errorf("want %s at the end", wanted)
	}
	return fmt.Errorf("want %s at %.20q", wanted, p.rest)
}

func isSpace(c rune) bool { return strings.ContainsRune(" \t\r\n", c) }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func isInWord(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '-'
}
