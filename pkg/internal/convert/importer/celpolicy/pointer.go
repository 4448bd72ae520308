package celpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// pointer is where a JSON Pointer leads.
type pointer struct {
	path path
	// isEnd is set if it leads past the last item of the list at path.
	isEnd bool
	// key is set if it leads to the entry with that computed key, in the map at path.
	key expr
}

// pointerOf reads a sum of strings as a JSON Pointer.
func (t *translator) pointerOf(e expr) pointer {
	tokens := tokensOf(t.withoutFormat(e))
	if len(tokens) < 2 || len(tokens[0]) > 0 {
		t.refuse("the path "+shorten(e)+" does not start with a constant /", "write out the fields of the path")
		return pointer{path: objectPath()}
	}
	at := pointer{path: objectPath()}
	for _, token := range tokens[1:] {
		if at.isEnd || at.key != nil || len(token) == 0 {
			t.refuse("the path "+shorten(e)+" has an empty part, or goes on after a computed key", "write out the fields of the path")
			break
		}
		at = t.follow(at.path, token)
	}
	return at
}

// withoutFormat returns '/a/%d'.format([i]) as a sum. It leaves alone any other expression, and a format with other verbs than %d and %s.
func (t *translator) withoutFormat(e expr) expr {
	target, args, isFormat := asMethod(e, "format", 1)
	if !isFormat {
		return e
	}
	format, isText := celsyntax.Text(target)
	values, isLiteral := itemsOf(args[0])
	parts := strings.Split(format, "%")
	if !isText || !isLiteral || len(parts) != len(values)+1 {
		return e
	}
	terms := []expr{celsyntax.String(parts[0])}
	for i, value := range values {
		part := parts[i+1]
		if !strings.HasPrefix(part, "d") && !strings.HasPrefix(part, "s") {
			return e
		}
		if !t.isText(value) && celsyntax.Function(value) != "escapeKey" {
			value = celsyntax.Call("string", value)
		}
		terms = append(terms, value, celsyntax.String(part[1:]))
	}
	return celsyntax.Concat(terms...)
}

// tokensOf splits a sum at each / in its constants. Each token is the list of its terms.
func tokensOf(e expr) [][]expr {
	tokens := [][]expr{nil}
	for _, term := range celsyntax.Operands(operators.Add, e) {
		constant, isText := celsyntax.Text(term)
		if !isText {
			tokens[len(tokens)-1] = append(tokens[len(tokens)-1], term)
			continue
		}
		for i, part := range strings.Split(constant, "/") {
			if i > 0 {
				tokens = append(tokens, nil)
			}
			last := &tokens[len(tokens)-1]
			if n := len(*last); n > 0 && isScalar((*last)[n-1]) {
				before, _ := celsyntax.Text((*last)[n-1])
				(*last)[n-1] = celsyntax.String(before + part)
			} else if part != "" {
				*last = append(*last, celsyntax.String(part))
			}
		}
	}
	return tokens
}

func unescape(token string) string { return strings.NewReplacer("~1", "/", "~0", "~").Replace(token) }

// follow returns where one token of a pointer leads from a path.
func (t *translator) follow(from path, token []expr) pointer {
	constant, isText := celsyntax.Text(token[0])
	isConstant := isText && len(token) == 1
	number, err := strconv.ParseUint(constant, 10, 31)
	isNumber := isConstant && err == nil
	isEnd := isConstant && constant == "-"
	converted, isConverted := asCall(token[0], "string", 1)
	isIndex := isConverted && len(token) == 1 && isListIndex(converted[0])

	isList := t.isList(from)
	switch {
	case t.typeOf(from).Shape == kubeschema.Any && (isNumber || isEnd || isIndex):
		t.refuse("the schema does not say whether "+from.String()+" is a list", "write the rule by hand")
	case isList && isEnd:
		return pointer{path: from, isEnd: true}
	case isList && isNumber:
		return pointer{path: from.item(celsyntax.Int(int64(number)))}
	case isList && isIndex:
		return pointer{path: from.item(converted[0])}
	case isList:
		t.refuse("it computes an index of "+from.String()+" in a way that names no item",
			"loop over the list and use indexOf(item), or write a rule by hand that chooses the item with each")
	case isConstant:
		return pointer{path: from.child(unescape(constant))}
	}
	return pointer{path: from, key: t.keyOf(token)}
}

// keyOf returns the map key that the terms of a token spell.
func (t *translator) keyOf(token []expr) expr {
	var key expr
	for _, term := range token {
		term = t.unescaped(term)
		if key == nil {
			key = term
		} else {
			key = foldAdd(key, term)
		}
	}
	return key
}

func (t *translator) unescaped(term expr) expr {
	if constant, isText := celsyntax.Text(term); isText {
		return celsyntax.String(unescape(constant))
	}
	if library, args, ok := asMethod(term, "escapeKey", 1); ok && isIdent(library, "jsonpatch") {
		return args[0]
	}
	// These two calls are how escapeKey is written by hand.
	for _, escape := range [][]expr{{celsyntax.String("/"), celsyntax.String("~1")}, {celsyntax.String("~"), celsyntax.String("~0")}} {
		if target, args, ok := asMethod(term, "replace", 2); ok && slices.EqualFunc(args, escape, celsyntax.Same) {
			term = target
		}
	}
	if strings.Contains(celsyntax.Format(term), "~") {
		t.refuse("it escapes a key in a way of its own", "use jsonpatch.escapeKey")
	}
	return term
}
