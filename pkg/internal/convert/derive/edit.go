package derive

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// verb is what an edit does. Within one target, steps are made in this order.
type verb uint8

const (
	removes verb = iota
	sets
	appends
	prepends
	// defaultsFirst adds a list item in front of the others.
	defaultsFirst
	defaults
)

// edit is one difference between two objects, too small to be taken apart.
type edit struct {
	site
	verb verb
	// value is what is written at the site. For a list that is merged or extended, it has only the new items.
	value *jsontree.Node
	// item chooses the list item at the site that is removed. It is nil if all that is there is removed.
	item *fieldpath.Segment
	// marker is the new item by which a list that is extended shows that it has been.
	marker *jsontree.Node
}

// site is a value of an object, as a step reaches it.
type site struct {
	// each leads from the top of the object to the nearest list item around the value, and keys lead on from there.
	each fieldpath.Path
	keys []string
	// containers are the names of those that are meant, if each has [*] for a list of containers. It is nil for all of them.
	containers []string
}

func (s site) below(key string) site {
	s.keys = append(slices.Clip(s.keys), key)
	return s
}

func (s site) inItem(item fieldpath.Segment) site { return site{each: s.path().Join(item)} }

func (s site) path() fieldpath.Path { return s.each.Join(fieldpath.Of(s.keys...)...) }

// target is equal for two sites just when one step can work on both.
func (s site) target() string { return fmt.Sprintf("%s %q", s.each, s.containers) }

// id is equal for two edits just when they do the same.
func (e edit) id() string {
	return fmt.Sprintf("%s %q %d %v %s", e.target(), e.keys, e.verb, e.item, canonical(e.value))
}

// canonical returns a text that does not depend on the order of a map's keys.
func canonical(value *jsontree.Node) string {
	return fmt.Sprint(value.Kind(), new(kubeschema.Identity).Of(value))
}
