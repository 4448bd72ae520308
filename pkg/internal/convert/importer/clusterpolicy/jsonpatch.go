package clusterpolicy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// operation is one of a JSON Patch.
type operation struct {
	*patch
	source   draft.Field
	template jmespath.Template
	document yamlread.Document
	name     string
	// tokens are those of its path. Each may have the markers of the template.
	tokens []string
}

// jsonPatch translates a patchesJson6902, which is YAML in a string.
func (p *patch) jsonPatch(source draft.Field) {
	template := p.scope.Template(source, source.Text())
	if source.Err() != nil {
		return
	}
	document, err := yamlread.ReadOneStrict("the patch", []byte(template.Text))
	if err != nil {
		source.Malformed(err.Error())
		return
	}
	if document.Value.Kind() != jsontree.Array {
		source.Malformed("want a list of operations")
	}
	for i := range document.Value.Items() {
		o := operation{patch: p, source: source, template: template, document: document.At(strconv.Itoa(i))}
		o.name, o.tokens = o.document.Value.Get("op").Text(), o.pointer("path")
		if source.Err() == nil {
			o.translate()
		}
	}
}

func (o operation) refuse(reason, advice string) {
	o.source.Refuse(fmt.Sprintf("in line %d of the patch, %s", o.document.Line, reason), advice)
}

func (o operation) pointer(key string) []string {
	text, isPointer := strings.CutPrefix(o.document.Value.Get(key).Text(), "/")
	if !isPointer {
		o.refuse(key+" must be a string that starts with /", "correct the policy")
	}
	tokens := strings.Split(text, "/")
	for i, token := range tokens {
		// A constant is pasted in before the pointer is taken apart.
		if constant := o.template.String(token).Constant(); constant != nil {
			token = constant.Text()
		}
		if strings.Contains(token, "/") {
			o.refuse("a variable gives several parts of a path", "write them out")
		}
		tokens[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(token)
	}
	return tokens
}

func (o operation) translate() {
	switch o.name {
	case "add", "replace":
		o.put(o.valueAt(o.document, "value"))
	case "remove":
		o.removeAt(o.tokens)
	case "test":
		o.require(jmespath.Both(o.read(o.tokens), o.valueAt(o.document, "value"), jmespath.Equal))
	case "copy", "move":
		from := o.pointer("from")
		o.put(o.read(from))
		if o.name == "move" {
			o.removeAt(from)
		}
	default:
		o.refuse(fmt.Sprintf("%q is not an operation", o.name), "correct the policy")
	}
}

// valueAt translates a value. Kyverno pastes text in before it parses the
// patch, so a {{ }} gives a string if it has quotes around it, and else keeps its type.
func (o operation) valueAt(parent yamlread.Document, key string) jmespath.Value {
	node := parent.Value.Child(key)
	if node.IsNull() {
		o.refuse("the value is absent or null", "give one, or use remove")
		return jmespath.Absent()
	}
	document := parent.At(key)
	switch node.Kind() {
	case jsontree.Array:
		var items []jmespath.Value
		for i := range node.Items() {
			items = append(items, o.valueAt(document, strconv.Itoa(i)))
		}
		return jmespath.List(items)
	case jsontree.Object:
		var entries []jmespath.Entry
		for _, member := range node.Members() {
			name := o.template.String(member.Key).Constant()
			if name == nil {
				o.refuse("a key within a value is computed", "make it the last part of the path")
			}
			if !member.Value.IsNull() {
				entries = append(entries, jmespath.Entry{Key: name.Text(), Value: o.valueAt(document, member.Key)})
			}
		}
		return jmespath.Map(entries)
	case jsontree.String:
		if document.Spelling(nil) == "" {
			return o.template.String(node.Text())
		}
		return o.unquoted(node.Text())
	default:
		return jmespath.Constant(node)
	}
}

// unquoted translates a string with no quotes, which is read as YAML once its {{ }} are filled in.
func (o operation) unquoted(text string) jmespath.Value {
	value := o.template.Value(text).Resolved()
	if !o.template.HasInsert(text) || value.Type.Shape != kubeschema.String {
		return value
	}
	if constant := value.Constant(); constant != nil {
		parsed, err := yamlread.ReadEmbedded([]byte(constant.Text()))
		if err != nil {
			o.refuse("the value is not YAML once its {{ }} are filled in", "put quotes around it")
		}
		return jmespath.Constant(parsed)
	}
	value.IsUnquoted = true
	return value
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
			at, value = at.child(token), value.At(o.template.String(token).Sure())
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

func (o operation) removeAt(tokens []string) {
	last := len(tokens) - 1
	if l := o.loopIndexedBy(tokens[last], o.walk(tokens[:last])); l != nil && !l.isDescending {
		o.note(noteDescending)
	}
	o.remove(o.source, o.walk(tokens))
}
