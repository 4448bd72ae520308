package repair

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// place is where a pointer leads in an object.
type place struct {
	path jsontree.Pointer
	// values and hints have an entry for the root, and one for each token of
	// path. A value is nil from the first absent level down.
	values []*jsontree.Node
	hints  []hint
}

func (p place) value() *jsontree.Node { return p.values[len(p.path)] }

func (p place) hint() hint { return p.hints[len(p.path)] }

// isItem reports whether the place is in a list that exists.
func (p place) isItem() bool {
	return len(p.path) > 0 && p.values[len(p.path)-1].Kind() == jsontree.Array
}

// below returns the place that one more token leads to. It may reuse p's memory.
func (p place) below(token string) place {
	parent := p.value()
	return place{
		path:   append(p.path, token),
		values: append(p.values, parent.Child(token)),
		hints:  append(p.hints, p.hint().below(parent, token)),
	}
}

// firstGap returns the place of the first parent that is absent or null or, if there is none, p itself.
func (p place) firstGap() (first place, parentsExist bool) {
	i := slices.IndexFunc(p.values[:len(p.path)], (*jsontree.Node).IsNull)
	if i < 0 {
		return p, true
	}
	return place{p.path[:i], p.values[:i+1], p.hints[:i+1]}, false
}

// absence says why nothing is at the place.
func (p place) absence() string {
	first, _ := p.firstGap()
	if first.value() != nil {
		return show(first.path) + " is null"
	}
	return show(first.path) + " does not exist"
}

// locate follows a pointer as its author meant it. The last token may be the
// end of a list only if inserting is set.
func (m *mender) locate(object *jsontree.Node, pointer string, inserting bool) (place, error) {
	tokens, err := m.split(pointer)
	if err != nil {
		return place{}, err
	}
	p := place{values: []*jsontree.Node{object}, hints: []hint{m.root}}
	for len(tokens) > 0 {
		parent := p.value()
		switch {
		case parent.IsScalar():
			return place{}, fmt.Errorf("%s is %s, so nothing can be below it", show(p.path), parent.Kind())
		case parent.Kind() == jsontree.Array:
			tokens[0], err = m.position(p, tokens[0], inserting && len(tokens) == 1)
			if err != nil {
				return place{}, err
			}
		case p.isOneKey(tokens):
			tokens = []string{strings.Join(tokens, "/")}
			m.explain(`%q is one key, so its "/" is now written "~1"`, tokens[0])
		}
		p = p.below(tokens[0])
		tokens = tokens[1:]
	}
	return p, nil
}

func (m *mender) split(pointer string) (jsontree.Pointer, error) {
	switch {
	case pointer == "":
		return nil, nil
	case pointer[0] != '/':
		return nil, fmt.Errorf(`%.200q is not a JSON Pointer, which starts with "/", as in /spec/replicas`, pointer)
	case strings.Count(pointer, "/") > maxPathDepth:
		return nil, fmt.Errorf("the path is more than %d levels deep", maxPathDepth)
	}
	tokens := jsontree.Pointer(slices.Collect(jsontext.Pointer(pointer).Tokens()))
	if tokens.String() != pointer {
		m.explain(`a "~" in a key is now written "~0"`)
	}
	return tokens, nil
}

// isOneKey reports whether tokens, below a map, are a single key with slashes in it.
func (p place) isOneKey(tokens []string) bool {
	if len(tokens) < 2 || p.value().Get(tokens[0]).IsCollection() {
		return false
	}
	return p.hint().holdsScalars() || p.value().Get(strings.Join(tokens, "/")) != nil || p.hint().takesPrefixedKey(tokens)
}

// position returns the plain form of an index into the list at p.
func (m *mender) position(p place, token string, inserting bool) (string, error) {
	length := len(p.value().Items())
	if token == jsontree.End && inserting {
		return jsontree.End, nil
	}
	if token == jsontree.End {
		return "", pastTheEnd(token, p.path, length)
	}
	index, err := strconv.Atoi(token)
	if err != nil {
		return "", fmt.Errorf("%s is a list, and %.50q is not an index", show(p.path), token)
	}
	slots := length
	if inserting {
		slots++
	}
	if index < -slots || index >= slots {
		return "", pastTheEnd(token, p.path, length)
	}
	if index < 0 {
		index += slots
	}
	plain := strconv.Itoa(index)
	if plain != token {
		m.explain("index %s is not standard, and is now %s, as the API server reads it", token, plain)
	}
	return plain, nil
}

func pastTheEnd(token string, list jsontree.Pointer, length int) error {
	if token == jsontree.End {
		return fmt.Errorf(`"-" is the end of %s, where a whole item can only be added`, show(list))
	}
	return fmt.Errorf("index %s is past the end of %s, which has length %d", token, show(list), length)
}

// slot returns the position that a token, already checked, stands for in a list.
func slot(list *jsontree.Node, token string) int {
	if index, err := strconv.Atoi(token); err == nil {
		return index
	}
	return len(list.Items())
}

// put returns the object with value at p in place of what was there. A nil
// value removes it.
func (p place) put(value *jsontree.Node) *jsontree.Node {
	switch {
	case value == nil:
		return p.apply(jsontree.Remove, nil)
	case p.isItem():
		return p.apply(jsontree.Replace, value)
	default:
		return p.add(value)
	}
}

// add returns the object with value added at p, which in a list moves later items up.
func (p place) add(value *jsontree.Node) *jsontree.Node { return p.apply(jsontree.Add, value) }

func (p place) apply(op jsontree.Op, value *jsontree.Node) *jsontree.Node {
	// A place is made by following its path in this very object, so the edit applies.
	edited, _ := jsontree.Apply(p.values[0], jsontree.Edit{Op: op, Path: p.path, Value: value})
	return edited
}
