package kubeschema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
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
	if t.Unknown == PassUnlessTypo && (distance > 1+len(key)/8 || len(nearest) > len(key)+2) {
		return Untyped, nil
	}
	if nearest == "" {
		return nil, fmt.Errorf("unknown field %q", key)
	}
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
// A fragment is often right but for starting some levels too high.
func (t *Type) homeOf(key string) string {
	type place struct {
		path string
		t    *Type
	}
	seen := map[*Type]bool{t: true}
	for queue := []place{{"", t}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.t.Fields[key] != nil {
			return strings.TrimPrefix(at.path, ".")
		}
		for _, name := range slices.Sorted(maps.Keys(at.t.Fields)) {
			below := place{at.path + "." + name, at.t.Fields[name].Type}
			if below.t.Shape == List {
				below = place{below.path + "[*]", below.t.Item()}
			}
			if !seen[below.t] && below.path != ".status" {
				seen[below.t], queue = true, append(queue, below)
			}
		}
	}
	return ""
}

// Nearest returns the name that a wrong one most likely stands for, and how
// many edits apart they are, ignoring case.
func Nearest(wrong string, names []string) (nearest string, distance int) {
	wrong = strings.ToLower(wrong[:min(len(wrong), 64)])
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	for _, name := range names {
		lower := strings.ToLower(name)
		d := levenshtein.ComputeDistance(wrong, lower)
		switch {
		case d == 2 && slices.Equal(letters(wrong), letters(lower)):
			d = 1 // Swapping two letters is one slip.
		case d > 2 && len(wrong) > 2 && strings.Contains(lower, wrong):
			d = 2 // A part of a name beats a short name that has nothing to do with it.
		}
		if nearest == "" || d < distance {
			nearest, distance = name, d
		}
	}
	return nearest, distance
}
