package kubeschema

import (
	"maps"
	"slices"
)

// with returns a changed copy of the type.
func (t *Type) with(change func(*Type)) *Type {
	copied := t.clone()
	change(copied)
	return copied
}

// clone returns a copy that has its own Fields and OneOf, but shares the types below it.
func (t *Type) clone() *Type {
	copied := *t
	copied.Fields = maps.Clone(t.Fields)
	copied.OneOf = slices.Clone(t.OneOf)
	return &copied
}

// withType returns a copy of the field that has another type.
func (f *Field) withType(t *Type) *Field {
	copied := *f
	copied.Type = t
	return &copied
}

func withElem(builtin, elem *Type) *Type {
	if elem == builtin.Elem {
		return builtin
	}
	return builtin.with(func(t *Type) { t.Elem = elem })
}

// setFieldType changes the type of a field, in a Struct that is still being built.
// It copies the Field, which other types may share.
func (t *Type) setFieldType(name string, fieldType *Type) {
	if field := t.Fields[name]; field.Type != fieldType {
		t.Fields[name] = field.withType(fieldType)
	}
}
