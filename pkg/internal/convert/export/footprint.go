package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// footprint is some places in an object. Each is the map keys that lead to it, passing over list items.
type footprint [][]string

func footprintOf(reads rule.Reads) footprint {
	var places footprint
	for _, read := range reads {
		if read.Variable == celenv.Object {
			places = append(places, read.Path.MapKeys())
		}
	}
	return places
}

func startsWith(keys, start []string) bool {
	return len(keys) >= len(start) && slices.Equal(keys[:len(start)], start)
}

// overlap names a place that is in the footprint and in one of the others, or returns "".
func (f footprint) overlap(others ...footprint) string {
	all := slices.Concat(others...)
	for _, keys := range f {
		for _, other := range all {
			if startsWith(keys, other) || startsWith(other, keys) {
				return fieldpath.Of(keys...).String()
			}
		}
	}
	return ""
}

func (f footprint) meets(others ...footprint) bool { return f.overlap(others...) != "" }

// holds reports whether any of the other's places is at or below one of the footprint's.
func (f footprint) holds(other footprint) bool {
	return slices.ContainsFunc(f, func(start []string) bool {
		return slices.ContainsFunc(other, func(keys []string) bool { return startsWith(keys, start) })
	})
}

// outside returns the places that are not within the items of some lists.
func (f footprint) outside(lists footprint) footprint {
	return slices.DeleteFunc(slices.Clone(f), func(keys []string) bool {
		return slices.ContainsFunc(lists, func(list []string) bool { return len(keys) > len(list) && startsWith(keys, list) })
	})
}

// child returns the footprint of a field below each place.
func (f footprint) child(keys ...string) footprint {
	places := make(footprint, len(f))
	for i, place := range f {
		places[i] = slices.Concat(place, keys)
	}
	return places
}
