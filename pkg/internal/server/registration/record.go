package registration

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// hasRecord returns a CEL test that object or oldObject has a record in the metadata below
// one of some paths. A manifest that is sent again has no record, so only oldObject shows
// that there is one. An object that is restored from a backup has no oldObject.
//
// Every path is tried on every kind. That costs a few look-ups in maps, and keeps the
// test the same size however many resources are retained.
func hasRecord(paths []fieldpath.Path) string {
	var tests []string
	for _, path := range paths {
		tests = append(tests, hasRecordAt("o", path, maxItemsSearched(path)))
	}
	return "[object, oldObject].exists(o, o != null && (" + strings.Join(tests, " || ") + "))"
}

// hasRecordAt checks the type of each value on the way before it looks inside. A custom
// kind can have anything there, and even an optional selection is an error on a list.
// Under failurePolicy Fail, an error in a condition would refuse the write.
//
// So would a condition that costs too much. A list that has more than maxItems is therefore
// taken to have a record, and it is left to the webhook to find out.
func hasRecordAt(variable string, path fieldpath.Path, maxItems int) string {
	list := slices.IndexFunc(path, fieldpath.Segment.Items)
	if list < 0 {
		keys := slices.Concat(path.MapKeys(), []string{"metadata", "annotations", v1alpha1.EditsAnnotation})
		return strings.Join(append(areMapsAbove(variable, keys), matchcel.Optional(variable, keys...)+".hasValue()"), " && ")
	}
	keys := path[:list].MapKeys()
	items, item := variable, variable+"i"
	if len(keys) > 0 {
		items = matchcel.Optional(variable, keys...) + ".orValue(0)"
	}
	rest := path[list+1:]
	inItem := hasRecordAt(item, rest, maxItems)
	if len(rest) == 0 || !rest[0].Items() {
		inItem = fmt.Sprintf("type(%s) == map && %s", item, inItem)
	}
	anyItem := fmt.Sprintf("type(%[1]s) == list && (size(%[1]s) > %[2]d || %[1]s.exists(%[3]s, %[4]s))", items, maxItems, item, inItem)
	return strings.Join(append(areMapsAbove(variable, keys), anyItem), " && ")
}

// areMapsAbove returns the tests that each value between a variable and the last of some keys is a map.
func areMapsAbove(variable string, keys []string) []string {
	var tests []string
	for i := 1; i < len(keys); i++ {
		tests = append(tests, fmt.Sprintf("type(%s.orValue(0)) == map", matchcel.Optional(variable, keys[:i]...)))
	}
	return tests
}

// maxItemsSearched shares some 500 templates among the lists that a path goes through.
func maxItemsSearched(path fieldpath.Path) int {
	lists := len(path) - len(path.MapKeys())
	return int(math.Pow(500, 1/float64(max(lists, 1))))
}
