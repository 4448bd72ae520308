package validity

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// needsOneOf is the check of a struct that must have one of some fields.
func needsOneOf(keys ...string) check {
	return check{run: func(v *value) {
		hasOne := slices.ContainsFunc(keys, func(key string) bool { return v.get(key).present() })
		if !hasOne && !hasFieldOfAnotherRelease(v) {
			v.refuse("needs one of " + strings.Join(keys, ", "))
		}
	}}
}

// hasFieldOfAnotherRelease reports whether a struct has a field that k8s.io/api
// lacks. That may be one more alternative, in an older or a newer cluster.
func hasFieldOfAnotherRelease(v *value) bool {
	known := kubeschema.FromGo(v.t.Model).Fields
	return slices.ContainsFunc(v.entries(), func(field *value) bool { return field.present() && known[field.key] == nil })
}

// needsExactlyOneOf is the check of a struct that must have one of two fields, and not both.
func needsExactlyOneOf(first, second string) check {
	needsOne := needsOneOf(first, second)
	return check{run: func(v *value) {
		needsOne.run(v)
		if other := v.get(first); other.present() {
			v.get(second).forbid("cannot stand beside "+first, other)
		}
	}}
}

// needsAField is the check of a struct whose fields are all alternatives.
var needsAField = check{run: func(v *value) {
	if !slices.ContainsFunc(v.entries(), (*value).present) {
		v.refuse("cannot be empty")
	}
}}

// distinct is the check of a struct with a list whose items differ in a field.
func distinct(list string, keys ...string) check {
	return check{reads: fields{list}, run: func(v *value) {
		refuseRepeats(each(v.get(list).items(), keys...), "is used twice")
	}}
}

// refuseRepeats refuses each value that has the text of another.
func refuseRepeats(values []*value, reason string) {
	for _, pair := range repeats(values, (*value).text) {
		pair.second.refuse(reason, pair.first)
	}
}

type repeat struct{ first, second *value }

// repeats returns each value that has the same key as another, with that other. The
// key "" is ignored. A value that no rule edited counts as first, so that the problem
// is reported at the edit.
func repeats(values []*value, keyOf func(*value) string) []repeat {
	var found []repeat
	first := map[string]*value{}
	for _, v := range uneditedFirst(values) {
		key := keyOf(v)
		if key == "" {
			continue
		}
		if earlier := first[key]; earlier != nil {
			found = append(found, repeat{earlier, v})
		} else {
			first[key] = v
		}
	}
	return found
}

// uneditedFirst returns the values that no rule has edited, and then the others.
func uneditedFirst(values []*value) []*value {
	var unedited, edited []*value
	for _, v := range values {
		if v.changed() {
			edited = append(edited, v)
		} else {
			unedited = append(unedited, v)
		}
	}
	return append(unedited, edited...)
}

// overflow returns the values for which there is no room. The unedited values take
// their room first, and then each edited one that still fits, so that as few edits
// as possible are refused.
func overflow(values []*value, room int64, sizeOf func(*value) int64) []*value {
	var left []*value
	for _, v := range uneditedFirst(values) {
		if size := sizeOf(v); size <= room {
			room -= size
		} else {
			left = append(left, v)
		}
	}
	return left
}
