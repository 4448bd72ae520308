package replay

import (
	"reflect"
	"strings"
	"testing"
)

func TestARegionInEveryItemOfAList(t *testing.T) {
	region := Region{Path: []string{"groups", EveryItem, "size"}, Type: reflect.TypeFor[int]()}
	for _, test := range []struct {
		path, value string
		want        bool
	}{
		{"groups/3/size", `1`, true},
		{"groups/3/size", `"one"`, false},
		{"groups/3/name", `"one"`, true},
		{"groups/3", `{"size": "one"}`, false},
		{"groups", `[{"size": 1}, {}]`, true},
		{"groups", `[{"size": 1}, {"size": "one"}]`, false},
	} {
		if got := region.accepts(strings.Split(test.path, "/"), []byte(test.value)); got != test.want {
			t.Errorf("%s at %s: accepted is %t", test.value, test.path, got)
		}
	}
}
