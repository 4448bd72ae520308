package kubeschema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Lookup is Child for a key that a person typed: it fails, with the likely cure,
// if the type cannot have it.
func (t *Type) Lookup(key string) (*Type, error) {
	switch {
	case key == "":
		// JSON Patch libraries disagree on what an empty key means.
		return nil, errors.New("a key cannot be empty")
	case t.Shape == Any || t.Shape == Map || t.Fields[key] != nil:
		return t.Child(key), nil
	case t.Shape != Struct:
		return nil, fmt.Errorf("%s has no field %q", t.Shape, key)
	case t.Unknown == Pass:
		return Untyped, nil
	}
	names := slices.Sorted(maps.Keys(t.Fields))
	nearest, distance := Nearest(key, names)
	looksLikeTypo := distance <= 1+len(key)/8 && len(nearest) <= len(key)+2
	if t.Unknown == PassUnlessTypo && !looksLikeTypo {
		return Untyped, nil
	}
	if nearest == "" {
		return nil, fmt.Errorf("unknown field %q", key)
	}
	// A name that is one edit away is a likelier cure than the same name further down.
	if distance > 1 {
		if home := t.homeOf(key); home != "" {
			return nil, fmt.Errorf("unknown field %q; it belongs further down, in %s", key, home)
		}
	}
	switch {
	case distance <= 2+len(key)/5:
		return nil, fmt.Errorf("unknown field %q; did you mean %q?", key, nearest)
	case len(names) <= fewFields:
		return nil, fmt.Errorf("unknown field %q; the fields here are %s", key, strings.Join(names, ", "))
	default:
		return nil, fmt.Errorf("unknown field %q; the nearest name here is %q", key, nearest)
	}
}

// fewFields is how many names fit in a message.
const fewFields = 10

// homeOf returns the shortest path below t to a struct that has the field, or "".
// A common mistake is to write a correct field some levels too high, such as a
// container's image straight under a pod's spec.
func (t *Type) homeOf(key string) string {
	type place struct {
		path string
		t    *Type
	}
	seen := map[*Type]bool{t: true}
	queue := []place{{"", t}}
	for len(queue) > 0 {
		at := queue[0]
		queue = queue[1:]
		if at.t.Fields[key] != nil {
			return strings.TrimPrefix(at.path, ".")
		}
		for _, name := range slices.Sorted(maps.Keys(at.t.Fields)) {
			below := place{at.path + "." + name, at.t.Fields[name].Type}
			if below.t.Shape == List {
				below = place{below.path + "[*]", below.t.Item()}
			}
			if !seen[below.t] && below.path != ".status" {
				seen[below.t] = true
				queue = append(queue, below)
			}
		}
	}
	return ""
}
