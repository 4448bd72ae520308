package clusterpolicy

import (
	"fmt"
	"slices"
	"strconv"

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
	template := p.scope.Template(source, source.Text()).WithConstants()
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
	if len(document.Value.Items()) > draft.MaxSteps {
		source.Refuse("a patch can have at most "+strconv.Itoa(draft.MaxSteps)+" operations", "split the rule")
		return
	}
	var operations []operation
	for i := range document.Value.Items() {
		o := operation{patch: p, source: source, template: template, document: document.At(strconv.Itoa(i))}
		o.name, o.tokens = o.document.Value.Get("op").Text(), o.pointer("path")
		operations = append(operations, o)
	}
	for _, o := range withAppendsDelayed(operations) {
		if source.Err() == nil {
			o.translate()
		}
	}
}

// withAppendsDelayed lets a sidecar be appended after containers/0 has been edited, and not before. The
// result is the same, but a step that chooses an item by its index must see the list as it was sent.
func withAppendsDelayed(operations []operation) []operation {
	for i, o := range slices.Backward(operations) {
		list := o.tokens[:len(o.tokens)-1]
		if o.name != "add" || o.tokens[len(list)] != jsontree.End || !o.hasFirstItem(list) {
			continue
		}
		delay := editsOfFirstItem(list, operations[i+1:])
		copy(operations[i:], operations[i+1:i+1+delay])
		operations[i+delay] = o
	}
	return operations
}

// editsOfFirstItem counts the operations up to the last that edits a list's first item. It stops at one that may need more of the list.
func editsOfFirstItem(list []string, operations []operation) int {
	count := 0
	for i, o := range operations {
		if o.name != "add" && o.name != "replace" && o.name != "remove" {
			break
		}
		shared := min(len(list), len(o.tokens))
		if !slices.Equal(list[:shared], o.tokens[:shared]) {
			continue
		}
		if below := o.tokens[shared:]; len(below) < 2 || below[0] != "0" {
			break
		}
		count = i + 1
	}
	return count
}

// hasFirstItem reports whether every object has an item in the list at some keys.
func (o operation) hasFirstItem(keys []string) bool {
	return celsyntax.IsTrue(o.object().Field(keys...).Index(0).IsPresent())
}

func (o operation) refuse(reason, advice string) {
	o.source.Refuse(fmt.Sprintf("in line %d of the patch, %s", o.document.Line, reason), advice)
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
	value.IsUnquoted = value.Type.Shape == kubeschema.String && value.Constant() == nil
	return value
}

func (o operation) removeAt(tokens []string) {
	last := len(tokens) - 1
	if l := o.loopIndexedBy(tokens[last], o.walk(tokens[:last])); l != nil && !l.isDescending {
		o.note(noteDescending)
	}
	o.remove(o.source, o.walk(tokens))
}
