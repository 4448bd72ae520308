package registration

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// hasRecord returns a CEL test that object or oldObject has a record in the metadata below
// one of some paths. A manifest that is sent again has no record, so only oldObject shows
// that there is one. An object that is restored from a backup has no oldObject.
//
// Every path is tried on every kind. That costs a few look-ups in maps, and keeps the
// test the same size however many resources are retained.
func hasRecord(paths [][]string) string {
	var tests []string
	for _, path := range paths {
		tests = append(tests, hasRecordAt("o", path))
	}
	return "[object, oldObject].exists(o, o != null && (" + strings.Join(tests, " || ") + "))"
}

// hasRecordAt checks that each value on the way is a map before it looks inside. A custom
// kind can have anything there, and even an optional selection is an error on a list.
// Under failurePolicy Fail, an error in a condition would refuse the write.
func hasRecordAt(variable string, path []string) string {
	keys := slices.Concat(path, []string{"metadata", "annotations"})
	var tests []string
	for i := range keys {
		tests = append(tests, fmt.Sprintf("type(%s.orValue(0)) == map", matchcel.Optional(variable, keys[:i+1]...)))
	}
	record := matchcel.Optional(variable, append(keys, v1alpha1.EditsAnnotation)...)
	tests = append(tests, record+".hasValue()")
	return strings.Join(tests, " && ")
}
