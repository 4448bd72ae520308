package draft

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// Refusal says why a policy is left out.
type Refusal struct {
	File string
	Line int
	// Path is the field, such as spec.rules[0].mutate.targets.
	Path   string
	Reason string
	// Advice says what to do.
	Advice string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s:%d: %s: %s; %s", r.File, r.Line, r.Path, r.Reason, r.Advice)
}

// Field is a place in a source document, which need not have a value there. The first refusal of any
// field sticks to the whole document. A value of the wrong shape is such a refusal, and reads as
// empty, so a converter can read on and ask for Err at its end.
type Field struct {
	// Value is nil if the field is absent.
	Value *jsontree.Node

	document *yamlread.Document
	pointer  jsontree.Pointer
	refusal  **Refusal
}

// Top returns the top of a document.
func Top(document yamlread.Document) Field {
	return Field{Value: document.Value, document: &document, refusal: new(*Refusal)}
}

// Beside returns the top of another document of the same policy, such as its binding. The two share their refusal.
func (f Field) Beside(document yamlread.Document) Field {
	return Field{Value: document.Value, document: &document, refusal: f.refusal}
}

// Err returns the first refusal, as a *Refusal, or nil.
func (f Field) Err() error {
	if *f.refusal == nil {
		return nil
	}
	return *f.refusal
}

// Refuse leaves the policy out, unless it is already. The reason and the advice are clauses with no full stop.
func (f Field) Refuse(reason, advice string) {
	f.RefuseLine(f.document.LineOf(f.pointer), reason, advice)
}

// RefuseLine is Refuse for a cause at a known line within the field.
func (f Field) RefuseLine(line int, reason, advice string) {
	if *f.refusal == nil {
		*f.refusal = &Refusal{File: f.document.File, Line: line, Path: f.path(), Reason: reason, Advice: advice}
	}
}

// Malformed refuses a field that the source's own tool would not accept either.
func (f Field) Malformed(reason string) { f.Refuse(reason, "correct the policy") }

func (f Field) path() string {
	var text strings.Builder
	value := f.document.Value
	for _, token := range f.pointer {
		if value.Kind() == jsontree.Array {
			text.WriteString("[" + token + "]")
		} else {
			text.WriteString(fieldpath.Segment{Key: token}.String())
		}
		value = value.Child(token)
	}
	if text.Len() == 0 {
		return "spec"
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Key returns the field's own key, or its index in a list.
func (f Field) Key() string {
	if len(f.pointer) == 0 {
		return ""
	}
	return f.pointer[len(f.pointer)-1]
}

// IsSet reports whether the field has a value other than null.
func (f Field) IsSet() bool { return !f.Value.IsNull() }

// is reports whether the field has a value of a kind, and refuses a value of any other.
func (f Field) is(kind jsontree.Kind) bool {
	if f.IsSet() && f.Value.Kind() != kind {
		f.Malformed(fmt.Sprintf("want %s, got %s", kind, f.Value.Kind()))
	}
	return f.Value.Kind() == kind
}

func (f Field) child(token string, value *jsontree.Node) Field {
	f.Value = value
	f.pointer = slices.Concat(f.pointer, jsontree.Pointer{token})
	return f
}

// Get follows keys through maps.
func (f Field) Get(keys ...string) Field {
	for _, key := range keys {
		f.is(jsontree.Object)
		f = f.child(key, f.Value.Get(key))
	}
	return f
}

// Members returns the entries of a map, in order.
func (f Field) Members() []Field {
	f.is(jsontree.Object)
	var members []Field
	for _, member := range f.Value.Members() {
		members = append(members, f.child(member.Key, member.Value))
	}
	return members
}

// Items returns those of a list.
func (f Field) Items() []Field {
	f.is(jsontree.Array)
	var items []Field
	for i, item := range f.Value.Items() {
		items = append(items, f.child(strconv.Itoa(i), item))
	}
	return items
}

// Text returns a string, or "" if the field is absent.
func (f Field) Text() string {
	if !f.is(jsontree.String) {
		return ""
	}
	return f.Value.Text()
}

// Strings returns a list of strings.
func (f Field) Strings() []string {
	var texts []string
	for _, item := range f.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Bool returns a boolean, or ifAbsent.
func (f Field) Bool(ifAbsent bool) bool {
	if !f.is(jsontree.Bool) {
		return ifAbsent
	}
	return f.Value.Text() == "true"
}

// Only refuses any other key of a map, since it may mean something that the rule would lack.
func (f Field) Only(keys ...string) {
	for _, member := range f.Members() {
		if member.IsSet() && !slices.Contains(keys, member.Key()) {
			member.Refuse("this field is not known, so its effect cannot be converted", "correct its name, or remove it if it has no effect")
		}
	}
}

// Decode fills in a struct of Kubernetes, and refuses a field that the struct lacks. It returns nil for an absent field.
func Decode[T any](f Field) *T {
	if !f.IsSet() {
		return nil
	}
	decoded := new(T)
	unknown, err := kjson.UnmarshalStrict(f.Value.JSON(), decoded)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		f.Malformed(strings.TrimSpace(mismatch.Field + " cannot be of the type " + mismatch.Value))
	} else if err := errors.Join(append(unknown, err)...); err != nil {
		f.Malformed(strings.ReplaceAll(err.Error(), "\n", ", "))
	}
	return decoded
}
