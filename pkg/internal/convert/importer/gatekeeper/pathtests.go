package gatekeeper

import (
	"cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
)

// pathTests says how much of a location must be in the object already. Each is the length of a prefix, or 0.
type pathTests struct {
	// present is the longest prefix that must exist. That includes the way to each [key: *], where Gatekeeper creates nothing.
	present int
	// absent is the shortest prefix that must not exist. It is longer than present.
	absent int
}

func readPathTests(field draft.Field, l location) pathTests {
	tests := pathTests{present: l.lengthThroughLast(func(s segment) bool { return s.choice == everyItem })}
	for _, test := range field.Items() {
		test.Only("subPath", "condition")
		subPath := readLocation(test.Get("subPath"))
		if !l.startsWith(subPath) {
			test.Get("subPath").Malformed("the location does not start with this path")
		}
		switch condition := test.Get("condition"); condition.Text() {
		case "MustExist":
			if tests.absent > 0 {
				test.Refuse("Gatekeeper accepts no MustExist after a MustNotExist", "put this test first, if the mutator is meant to run")
			}
			tests.present = max(tests.present, len(subPath))
		case "MustNotExist":
			tests.absent = min(cmp.Or(tests.absent, len(subPath)), len(subPath))
		default:
			condition.Malformed("want MustExist or MustNotExist")
		}
	}
	if tests.absent > 0 && tests.absent <= tests.present {
		field.Refuse("the mutator never changes anything, since what must not exist has to exist, for a [key: *] or for a MustExist", deleteOrCorrect)
	}
	return tests
}

// deleteOrCorrect is the advice for a mutator that has no effect.
const deleteOrCorrect = "delete it, or correct it if it is meant to"
