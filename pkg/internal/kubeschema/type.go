// Package kubeschema is what kubegraft knows about Kubernetes: the types of fields,
// the identities of list items, one-of groups, defaults, frozen fields, and
// where each kind keeps its pod. Types come from k8s.io/api and from CRDs; our
// own tables hold only what those lack.
package kubeschema

//go:generate go run ./gen

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Shape is the sort of value that a Type describes.
type Shape uint8

// The shapes of a Type.
const (
	Any Shape = iota
	Bool
	Int
	Float
	String
	Quantity
	IntOrString
	List
	Map
	Struct
)

// String names the shape for a message.
func (s Shape) String() string {
	return [...]string{
		"any value", "a boolean", "an integer", "a number", "a string",
		"a quantity", "an integer or a string", "a list", "a map", "a map",
	}[s]
}

// IsCollection reports whether the shape is that of a list or a map.
func (s Shape) IsCollection() bool { return s == List || s == Map || s == Struct }

// Type describes a value. Types are shared, and never change once built.
type Type struct {
	Shape Shape
	// Name names a Struct in messages.
	Name   string
	Fields map[string]*Field
	// Model is the struct of k8s.io/api whose validation a Struct must pass. In a
	// custom kind, only the metadata and the parts of a pod template have one.
	Model reflect.Type
	// OpenAPI is the CRD's schema for the value, if it comes from one.
	OpenAPI *apiextensionsv1.JSONSchemaProps
	// Unknown says what a Struct makes of other fields.
	Unknown UnknownFields
	// Guess marks a Struct or a List that a custom kind need not have, so that a value of
	// another shape is no error.
	Guess bool
	// Significant marks a Struct that means something even when it is empty: an
	// empty label selector selects everything, and an absent one nothing.
	Significant bool
	// OneOf lists groups of fields that exclude each other.
	OneOf [][]string
	// Variants maps a field to the only value of Discriminator that allows it.
	Variants map[string]string

	// Elem is the type of a List's items or a Map's values.
	Elem *Type
	// Keys restricts the keys of a Map.
	Keys KeyFormat
	// Identity tells a List's items apart. Without one the list is one value.
	Identity *Identity
	// MaxItems, if not zero, is the longest List that the API server accepts.
	MaxItems int
	// HoldsPods marks a List whose items have pod templates. It always has an Identity.
	HoldsPods bool

	// Go, if set, is what the API server decodes a scalar into.
	Go reflect.Type
	// Enum, if set, has the text of each value that a scalar may take. That
	// includes "" where the API server takes it for an absent value.
	Enum []string
	// Label marks a String that must be a valid label value.
	Label bool
	// RoundsUp marks a Quantity that the API server rounds up to a thousandth.
	RoundsUp bool

	// Unavailable has the fields of a Struct, or the values of an Enum, that the
	// cluster in use cannot store, each with the reason. They stay in Fields and
	// Enum, so that a rule can still read or remove them.
	Unavailable map[string]string
	// prerequisites has the fields of a Struct, or the values of a scalar, that some
	// release since OldestKnownMinor cannot store. It is the same for every cluster.
	prerequisites map[string]prerequisite
}

// Discriminator is the field that chooses among a Type's Variants.
const Discriminator = "type"

// Untyped is the type of whatever no schema describes.
var Untyped = &Type{}

// KeyFormat is what the API server accepts as the keys of a Map.
type KeyFormat uint8

// The formats of keys.
const (
	AnyKeys KeyFormat = iota
	LabelKeys
	AnnotationKeys
)

// UnknownFields is a policy for fields that a Struct does not list.
type UnknownFields uint8

// The policies for unknown fields.
const (
	Refuse UnknownFields = iota
	Pass
	// PassUnlessTypo suits a custom kind's pod spec, which may have fields of its own.
	PassUnlessTypo
)

// Field is a field of a Struct.
type Field struct {
	Type *Type
	// OmitsZero is set if the API server stores false, 0, "", {} and [] as absent.
	OmitsZero bool
	// FillsZero is set if the API server stores an absent scalar as false, 0 or "".
	FillsZero bool
	// Defaulted is set if the API server fills the field in before any webhook is
	// called: with Default or, if that is nil, with a value that depends on the
	// object. The fields of a Default that is a struct then get their own defaults.
	Defaulted bool
	Default   *jsontree.Node
	// Conditional is set if a Defaulted field is filled in only in some objects,
	// as emptyDir is in a volume that has no other source.
	Conditional bool
	// Alias is set if the API server overwrites the field with a copy of another.
	Alias bool
}

// Identity is what makes two list items the same item: their Keys or, if there
// are none, their whole value.
type Identity struct {
	Keys []Key
	// MayRepeat is set where it is usual to write one item in several parts, as an
	// Ingress often has a rule for each path of one host. The parts are joined.
	MayRepeat bool
	// Loose is set where a valid list can have different items with the same keys,
	// as an autoscaler can have two targets for its CPU.
	Loose bool
	// Inferred is set if no schema declares the Keys. An item then goes by the first of them that it has, and
	// may have none. That is enough to follow an item from one write to the next, but a rule does not merge by it.
	Inferred bool
}

// Key is one part of an Identity.
type Key struct {
	Path []string
	// Default is the text that an absent key stands for.
	Default string
	// Optional is set if an item may leave the key out.
	Optional bool
	// Subject marks an Optional key that says what the item is about. A toleration
	// that loses its key tolerates every taint.
	Subject bool
}

// Child returns the type of a map's entry, following several keys in turn.
func (t *Type) Child(keys ...string) *Type {
	for _, key := range keys {
		if field := t.Fields[key]; field != nil {
			t = field.Type
		} else if t.Shape == Map {
			t = t.Elem
		} else {
			return Untyped
		}
	}
	return t
}

// At returns the type of the values that a path leads to.
func (t *Type) At(path fieldpath.Path) *Type {
	for _, segment := range path {
		if segment.Items() {
			t = t.Item()
		} else {
			t = t.Child(segment.Key)
		}
	}
	return t
}

// Item returns the type of a list's items.
func (t *Type) Item() *Type {
	if t.Shape == List {
		return t.Elem
	}
	return Untyped
}

// Rivals returns the one-of group of a field, the field included, or nil.
func (t *Type) Rivals(field string) []string {
	for _, group := range t.OneOf {
		if slices.Contains(group, field) {
			return group
		}
	}
	return nil
}

// AliasOf returns the field to which the API server copies the one with a key, or "".
func (t *Type) AliasOf(key string) string {
	if t.Model != reflect.TypeFor[corev1.PodSpec]() {
		return ""
	}
	alias := ownFacts[t.Model].alias
	if field := t.Fields[alias]; field != nil && field.Alias && Successor(alias) == key {
		return alias
	}
	return ""
}

// IsContainer reports whether the type is that of a pod's container.
func (t *Type) IsContainer() bool { return t.Model == reflect.TypeFor[corev1.Container]() }

// Drops reports whether the API server stores this value of a field as absent.
func (t *Type) Drops(key string, value *jsontree.Node) bool {
	if value.IsNull() {
		return true
	}
	field := t.Fields[key]
	return field != nil && field.OmitsZero && IsZero(value)
}

// IsEmptyMap reports whether a value is {}.
func IsEmptyMap(value *jsontree.Node) bool {
	return value.Kind() == jsontree.Object && len(value.Members()) == 0
}

// IsZero reports whether a value is false, 0, "", {} or [].
func IsZero(value *jsontree.Node) bool {
	switch value.Kind() {
	case jsontree.Bool:
		return value.Text() == "false"
	case jsontree.Number:
		return value.Text() == "0"
	default:
		return value.Text() == "" && len(value.Items())+len(value.Members()) == 0
	}
}

// Of returns text that is equal for two items just when they are the same item.
func (id *Identity) Of(item *jsontree.Node) string {
	keys := id.keysOf(item)
	switch {
	case len(id.Keys) == 0:
		return keyText(item)
	case len(keys) == 1:
		return keys[0].Of(item)
	}
	var text []byte
	for _, key := range keys {
		text = strconv.AppendQuote(text, key.Of(item))
	}
	return string(text)
}

// Of returns the key's text in an item.
func (k Key) Of(item *jsontree.Node) string {
	if text := keyText(item.Get(k.Path...)); text != "" {
		return text
	}
	return k.Default
}

func keyText(value *jsontree.Node) string {
	var parts []string
	for _, item := range value.Items() {
		parts = append(parts, strconv.Quote(keyText(item)))
	}
	for _, m := range value.Members() {
		parts = append(parts, strconv.Quote(m.Key)+strconv.Quote(keyText(m.Value)))
	}
	if value.Kind() == jsontree.Object {
		slices.Sort(parts)
	}
	return value.Text() + strings.Join(parts, "")
}
