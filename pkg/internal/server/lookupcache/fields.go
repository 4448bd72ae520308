package lookupcache

import (
	"maps"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// fields is the parts of a value to keep: the whole of it, or parts of some
// of its members. A nil fields keeps nothing. It never changes.
type fields struct {
	whole   bool
	members map[string]*fields
}

// fieldsOf returns what a lookup reads.
func fieldsOf(lookup *rule.Lookup) *fields {
	read := fieldsAt(lookup.Reads)
	if lookup.Kind.GroupKind == kubeschema.SecretKind {
		// kubectl apply copies a Secret's data into an annotation, so not even all of the metadata may be kept.
		return intersection(read, fieldsOfType(lookup.Kind.LookupType()))
	}
	return read
}

// fieldsOfType returns the fields that a type declares. It must not contain itself.
func fieldsOfType(t *kubeschema.Type) *fields {
	if t.Shape != kubeschema.Struct {
		return &fields{whole: true}
	}
	members := map[string]*fields{}
	for key, field := range t.Fields {
		members[key] = fieldsOfType(field.Type)
	}
	return &fields{members: members}
}

func fieldsAt(paths []fieldpath.Path) *fields {
	all := &fields{}
	for _, path := range paths {
		all = union(all, fieldsAlong(path))
	}
	return all
}

// fieldsAlong keeps the whole of a value whose items are read. It may be a map that is looped over.
func fieldsAlong(path fieldpath.Path) *fields {
	if len(path) == 0 || path[0].Items() {
		return &fields{whole: true}
	}
	return &fields{members: map[string]*fields{path[0].Key: fieldsAlong(path[1:])}}
}

func union(a, b *fields) *fields {
	if a.covers(b) {
		return a
	}
	if b.covers(a) {
		return b
	}
	members := maps.Clone(a.members)
	for key, member := range b.members {
		members[key] = union(members[key], member)
	}
	return &fields{members: members}
}

func intersection(a, b *fields) *fields {
	if a.covers(b) {
		return b
	}
	if b.covers(a) {
		return a
	}
	members := map[string]*fields{}
	for key, member := range a.members {
		if other := b.members[key]; other != nil {
			members[key] = intersection(member, other)
		}
	}
	return &fields{members: members}
}

// member returns what is kept of one member of the value.
func (f *fields) member(key string) *fields {
	if f.whole {
		return f
	}
	return f.members[key]
}

// covers reports whether f keeps all that other does.
func (f *fields) covers(other *fields) bool {
	if other == nil {
		return true
	}
	if f == nil {
		return false
	}
	if f.whole || other.whole {
		return f.whole
	}
	for key, member := range other.members {
		if !f.members[key].covers(member) {
			return false
		}
	}
	return true
}

func (f *fields) equal(other *fields) bool { return f.covers(other) && other.covers(f) }

var typeAndMetadata = fieldsAt([]fieldpath.Path{fieldpath.Of("apiVersion"), fieldpath.Of("kind"), fieldpath.Of("metadata")})

func (f *fields) onlyMetadata() bool { return typeAndMetadata.covers(f) }
