package repair

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// The operations of RFC 6902.
const (
	opAdd     = "add"
	opRemove  = "remove"
	opReplace = "replace"
	opMove    = "move"
	opCopy    = "copy"
	opTest    = "test"
)

var opNames = []string{opAdd, opRemove, opReplace, opMove, opCopy, opTest}

// operation is one entry of a patch. It is edited as a tree, so members that
// need no mending keep their place and their bytes.
type operation struct{ *jsontree.Node }

func newOperation(name string, path jsontree.Pointer) operation {
	return operation{jsontree.NewObject()}.named(name).at("path", path)
}

func (o operation) name() string { return o.Get("op").Text() }

func (o operation) with(member string, value *jsontree.Node) operation {
	return operation{o.With(jsontree.Member{Key: member, Value: value})}
}

func (o operation) named(name string) operation { return o.withText("op", name) }

func (o operation) at(member string, path jsontree.Pointer) operation {
	return o.withText(member, path.String())
}

func (o operation) withText(member, text string) operation {
	if old := o.Get(member); old != nil && old.Text() == text {
		return o
	}
	return o.with(member, jsontree.NewString(text))
}

// check reports a member that is missing or of the wrong type.
func (o operation) check() error {
	if o.Kind() != jsontree.Object {
		return fmt.Errorf(`want a map with "op" and "path", got %s`, o.Kind())
	}
	name := o.name()
	switch {
	case !slices.Contains(opNames, name):
		return fmt.Errorf(`"op" must be one of %s`, strings.Join(opNames, ", "))
	case o.Get("path").Kind() != jsontree.String:
		return errors.New(`"path" must be a string`)
	case (name == opMove || name == opCopy) && o.Get("from").Kind() != jsontree.String:
		return errors.New(`"from" must be a string`)
	case (name == opAdd || name == opReplace || name == opTest) && o.Get("value") == nil:
		return errors.New(`"value" is missing`)
	}
	return nil
}

// label names the operation at an index as its author would find it.
func (o operation) label(index int) string {
	if o.name() == "" {
		return fmt.Sprintf("operation %d", index+1)
	}
	summary := strings.TrimSpace(o.name() + " " + o.Get("path").Text())
	return fmt.Sprintf("operation %d (%.200s)", index+1, printable(summary))
}

// encode writes a patch with one operation on each line.
func encode(operations []operation) []byte {
	if len(operations) == 0 {
		return []byte("[]")
	}
	out := []byte("[")
	for i, o := range operations {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, "\n  "...)
		out = append(out, compact(o.Node)...)
	}
	return append(out, "\n]"...)
}
