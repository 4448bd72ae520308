package kubeschema

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// HasPodsInLists reports whether the kind may have any number of pod templates.
func (k *Kind) HasPodsInLists() bool {
	return k.HasPod && slices.ContainsFunc(k.PodPaths, fieldpath.Path.HasItems)
}

// CheckTemplatePath returns an error if a path cannot be that of a custom kind's pod templates.
func CheckTemplatePath(path fieldpath.Path) error {
	switch {
	case len(path) > 0 && path[0].Items():
		return errors.New("the path to a pod template starts with a field, as in spec.groups[*].template")
	case slices.ContainsFunc(path, func(segment fieldpath.Segment) bool { return segment.Tests != nil }):
		return errors.New("the path to a pod template takes every item of a list, so write [*]; choose among the templates with match.when")
	default:
		return nil
	}
}

var camelCaseWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+`)

// maxNameWords bounds the work for a list whose key only a request gives.
const maxNameWords = 4

// inferredIdentity is for a list of pod templates whose CRD declares no keys, as most do not. By
// convention an item is called by its name, or by a field that is named after the list: an item of
// workerGroupSpecs may have a workerGroupName or a groupName. A priorityClassName there is no name.
func inferredIdentity(listKey string) *Identity {
	words := camelCaseWord.FindAllString(strings.TrimSuffix(listKey, "s"), -1)
	words = words[max(len(words)-maxNameWords, 0):]
	keys := []Key{optional("name", "")}
	for length := len(words); length > 0; length-- {
		for start := len(words) - length; start >= 0; start-- {
			noun := strings.Join(words[start:start+length], "")
			keys = append(keys, optional(strings.ToLower(noun[:1])+noun[1:]+"Name", ""))
		}
	}
	return &Identity{Keys: append(keys, optional("metadata.name", "")), Inferred: true}
}

// keysOf returns the keys that tell one item from the others.
func (id *Identity) keysOf(item *jsontree.Node) []Key {
	if !id.Inferred {
		return id.Keys
	}
	for i, key := range id.Keys {
		if item.Get(key.Path...).Text() != "" {
			return id.Keys[i : i+1]
		}
	}
	return nil
}

// HasNoName reports whether nothing but its place tells an item from the others of a list of this type.
func (t *Type) HasNoName(item *jsontree.Node) bool {
	return t.Identity == nil || t.Identity.Inferred && t.Identity.keysOf(item) == nil
}

// IdentityOf is Identity.Of, or "" in a list that has no identity.
func (t *Type) IdentityOf(item *jsontree.Node) string {
	if t.Identity == nil {
		return ""
	}
	return t.Identity.Of(item)
}

// PairItems returns, for each item of a list, its index in another form of the list, or jsontree.Unpaired.
// An item is paired with its edited copy, or else with the one that has its identity. Where that does not
// tell items apart, their places must: see how package record arranges a list that was parsed apart.
func (t *Type) PairItems(list, form *jsontree.Node) []int {
	indexes := jsontree.OriginIndexes(form, list)
	if !slices.Contains(indexes, jsontree.Unpaired) {
		return indexes
	}
	others := form.Items()
	isTaken := make([]bool, len(others))
	for _, index := range indexes {
		if index != jsontree.Unpaired {
			isTaken[index] = true
		}
	}
	for i, item := range list.Items()[:min(len(indexes), len(others))] {
		if indexes[i] == jsontree.Unpaired && !isTaken[i] && t.IdentityOf(item) == t.IdentityOf(others[i]) {
			indexes[i], isTaken[i] = i, true
		}
	}

	free := map[string][]int{}
	for index, other := range others {
		if !isTaken[index] && !t.HasNoName(other) {
			identity := t.IdentityOf(other)
			free[identity] = append(free[identity], index)
		}
	}
	for i, item := range list.Items() {
		if identity := t.IdentityOf(item); indexes[i] == jsontree.Unpaired && len(free[identity]) > 0 {
			indexes[i], free[identity] = free[identity][0], free[identity][1:]
		}
	}
	return indexes
}
