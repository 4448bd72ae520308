package clusterpolicy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// pointer returns the tokens of the operation's path or from.
func (o operation) pointer(key string) []string {
	text, isPointer := strings.CutPrefix(o.document.Value.Get(key).Text(), "/")
	if !isPointer {
		o.refuse(key+" must be a string that starts with /", "correct the policy")
	}
	tokens := strings.Split(text, "/")
	if len(tokens) > maxDepth {
		o.refuse(fmt.Sprintf("%s can have at most %d parts", key, maxDepth), byHand)
		tokens = tokens[:1]
	}
	for i, token := range tokens {
		// A number that is known at import is as good as one that is spelt out.
		if constant := o.template.String(token).Constant(); constant != nil {
			token = constant.Text()
		}
		tokens[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(token)
	}
	return tokens
}

// key translates a token. A policy that computes a key with a slash in it must write that as ~1, which the pointer turns back.
func (o operation) key(token string) jmespath.Value {
	key := o.template.String(token).Resolved()
	if key.Constant() != nil || o.source.Err() != nil {
		return key
	}
	parts := celsyntax.Operands(operators.Add, key.Expr)
	for i, part := range parts {
		unescaped := celsyntax.Target(part)
		switch {
		case unescaped != nil && celsyntax.Same(part, celsyntax.Fill("_1.replace('/', '~1')", unescaped)):
			parts[i] = unescaped
		case strings.Contains(celsyntax.Format(part), "~1") || celsyntax.UsesAny(part, celenv.RuleVariables):
			parts[i] = celsyntax.Fill("_1.replace('~1', '/')", part)
		}
	}
	key.Expr, key.Optional = celsyntax.Concat(parts...), nil
	return key
}

// read returns what the object has at a path, which no earlier operation may have changed.
func (o operation) read(tokens []string) jmespath.Value {
	value, at := o.topOfObject().value, o.topOfObject()
	for _, token := range tokens {
		index, err := strconv.Atoi(token)
		switch l := o.loopIndexedBy(token, at); {
		case l != nil:
			at, _ = at.enterElement(*l)
			value = at.value
		case isList(at, token) && err == nil:
			at, value = at.enterEach(), value.Index(index)
		default:
			at, value = at.child(token), value.At(o.key(token).Sure())
		}
	}
	if o.hasWritten(at) {
		o.refuse("the operation reads what an earlier one has written", "split the patch into two rules")
	}
	value.IsNullIfAbsent = false
	return value
}

func (o operation) hasWritten(at place) bool {
	return slices.ContainsFunc(o.edits, func(e edit) bool { return draft.Places{e.mapKeys()}.Overlap(draft.Places{at.mapKeys()}) })
}

// isList reports whether a token is about a list's item. Where there is no schema, the token itself must tell.
func isList(at place, token string) bool {
	_, err := strconv.Atoi(token)
	return at.t.Shape == kubeschema.List || at.t.Shape == kubeschema.Any && (err == nil || token == jsontree.End)
}

// loopIndexedBy returns the loop, if a token is the index of an element and the place is a list.
func (o operation) loopIndexedBy(token string, list place) *loop {
	index := o.template.Value(token).Expr
	for i, l := range o.loops {
		if index == nil || index.AsIdent() != l.index || list.t.Shape != kubeschema.List && list.t.Shape != kubeschema.Any {
			continue
		}
		if _, isElement := list.enterElement(l); !isElement || !l.hasIndex {
			o.refuse("the index is into the loop's list, and so is not that of the same item in "+list.key(),
				"loop over "+list.key()+" itself, and choose its items with preconditions")
		}
		return &o.loops[i]
	}
	return nil
}

// walk follows the tokens of a path.
func (o operation) walk(tokens []string) place {
	at := o.topOfObject()
	for _, token := range tokens {
		at = o.step(at, token)
	}
	return at
}

func (o operation) step(at place, token string) place {
	index, notNumber := strconv.Atoi(token)
	switch l := o.loopIndexedBy(token, at); {
	case l != nil:
		element, _ := at.enterElement(*l)
		return element
	case o.template.HasInsert(token) && at.t.Shape == kubeschema.Map:
		o.refuse("a key of "+at.key()+" is computed, and a rule can do that only to write a scalar", "name each key")
	case o.template.HasInsert(token):
		o.refuse("a part of the path is computed", byHand+", with each and when to choose the items")
	case !isList(at, token):
		return at.child(token)
	case notNumber == nil:
		return o.itemAt(at, index)
	default:
		o.refuse(fmt.Sprintf("%s is a list, and %q is not an index", at.key(), token), "correct the policy")
	}
	return at
}

// itemAt chooses an item by its index, which a rule's paths cannot do. So it asks for the item that has the identity of that one.
func (o operation) itemAt(list place, index int) place {
	item := list.enterEach()
	own, wanted := item.value, list.value.Index(index)
	if identity := list.t.Identity; identity != nil && len(identity.Keys) == 1 {
		own, wanted = own.Field(identity.Keys[0].Path...), wanted.Field(identity.Keys[0].Path...)
	} else {
		o.note(noteEqualItems)
	}
	return item.where(jmespath.Both(own, wanted, func(a, b jmespath.Value) celsyntax.Expr { return celsyntax.Equals(a.Expr, b.Expr) }))
}
