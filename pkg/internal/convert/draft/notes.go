package draft

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// notesOn returns the notes that a step needs whatever its source: where kubegraft keeps an object valid, and no other tool does.
func notesOn(s Step, object *kubeschema.Type) []string {
	if s.Action == rule.ActionRemove {
		return nil
	}
	notes := rivalNotes(withoutPresent(s.Value, s.When), object.At(s.Each), s.Action)
	if slices.ContainsFunc(s.Writes(), isRequestOrLimit) {
		notes = append(notes, "No request is left above its limit: a default that would do so is left out, and a set fails.")
	}
	if writesNonRoot(s.Value) && s.Action == rule.ActionSet {
		notes = append(notes, "A pod that asks for user 0 is refused, where the source lets it in unable to start. So is any other on which this fails.")
	} else if writesNonRoot(s.Value) {
		notes = append(notes, "runAsNonRoot is left out beside user 0, so such a pod runs as root. With the source it cannot start.")
	}
	writesEnv := slices.ContainsFunc(s.Writes(), func(keys []string) bool { return slices.Contains(keys, "env") })
	if writesEnv && strings.Contains(celsyntax.Format(s.Value), "$(") {
		notes = append(notes, "A variable is not written ahead of one that it refers to. Where the container has them in that order, the rule fails.")
	}
	return notes
}

// withoutPresent returns a fragment without the fields of self that some tests ask for.
// Such a field is there already, and so none that it excludes is.
func withoutPresent(fragment celsyntax.Expr, tests []celsyntax.Expr) celsyntax.Expr {
	if !celsyntax.HasPlainKeys(fragment) {
		return fragment
	}
	entries := celsyntax.Entries(fragment)
	for _, test := range tests {
		path, ok := celsyntax.Presence(test)
		if !ok || path.Variable != celenv.Self || len(path.Keys) != 1 {
			continue
		}
		if i := entryIndex(entries, path.Keys[0]); i >= 0 {
			entries = slices.Delete(entries, i, i+1)
		}
	}
	return celsyntax.Map(entries...)
}

func isRequestOrLimit(keys []string) bool {
	i := slices.Index(keys, "resources")
	return i >= 0 && len(keys) > i+1 && (keys[i+1] == "requests" || keys[i+1] == "limits")
}

// writesNonRoot reports whether a fragment may turn runAsNonRoot on.
func writesNonRoot(fragment celsyntax.Expr) bool {
	for _, entry := range celsyntax.Entries(fragment) {
		if key, _ := celsyntax.Text(entry.Key); key == "runAsNonRoot" && !celsyntax.IsFalse(entry.Value) {
			return true
		}
	}
	return slices.ContainsFunc(celsyntax.Children(fragment), writesNonRoot)
}

// forcesNonRoot reports whether the mutation must deny when it fails. Beside user 0 it does fail, and
// the pod would then run as root with none of the rule's edits, which the source never lets happen.
func (m *mutation) forcesNonRoot() bool {
	return slices.ContainsFunc(m.steps, func(s step) bool { return s.action == rule.ActionSet && writesNonRoot(s.value) })
}

// rivalNotes tells of the fields in a fragment that exclude others, as value does valueFrom.
func rivalNotes(fragment celsyntax.Expr, t *kubeschema.Type, action rule.Action) []string {
	var notes []string
	for _, item := range fragment.AsList().Elements() {
		// A default leaves alone an item that is there, and an item without an identity is always new.
		if action == rule.ActionSet && t.Identity != nil {
			notes = append(notes, rivalNotes(item, t.Item(), action)...)
		}
	}
	for _, entry := range celsyntax.Entries(fragment) {
		key, _ := celsyntax.Text(entry.Key)
		switch {
		case t.Rivals(key) == nil:
			notes = append(notes, rivalNotes(entry.Value, t.Child(key), action)...)
		case action == rule.ActionSet:
			notes = append(notes, "Setting "+key+" removes "+rivalsOf(t, key)+", so that the object stays valid.")
		default:
			notes = append(notes, key+" is not written beside "+rivalsOf(t, key)+", so that the object stays valid.")
		}
	}
	return notes
}

func rivalsOf(t *kubeschema.Type, key string) string {
	others := slices.DeleteFunc(slices.Clone(t.Rivals(key)), func(rival string) bool { return rival == key })
	if len(others) == 1 {
		return others[0]
	}
	return "a field that it excludes"
}
