package celenv

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Every way in which CEL's libraries read a list or a map must work on ours.
func TestLibrariesReadParsedValues(t *testing.T) {
	self, err := jsontree.Parse([]byte(`{"words":["b","a"],"numbers":[2,1],"maps":[{"n":"x"}],"none":[],"map":{"b":"1","a":"2","gone":null},"half":0.5}`))
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"self.maps.all(i, m, m.n == 'x' && i == 0)":                          `true`,
		"self.maps.transformMapEntry(i, m, {m.n: i})":                        `{"x":0}`,
		"(self.words + self.words).transformList(i, w, w)":                   `["b","a","b","a"]`,
		"(['c'] + self.words).transformList(i, w, w)":                        `["c","b","a"]`,
		"self.map.transformMap(k, v, k + v)":                                 `{"a":"a2","b":"b1"}`,
		"self.maps.transformMapEntry(i, m, m)":                               `{"n":"x"}`,
		"self.map.map(k, k)":                                                 `["b","a"]`,
		"[size(self.map), int(self.numbers.sum()), int(self.numbers.min())]": `[2,3,1]`,
		"self.words.join(',') + '%s %s'.format([self.words, self.maps[0]])":  `"b,a[\"b\", \"a\"] {\"n\":\"x\"}"`,
		"'a' in self.words && 'a' in self.map && !('gone' in self.map)":      `true`,
		"self.words == ['b', 'a'] && ['b', 'a'] == self.words":               `true`,
		"sets.contains(self.maps, [{'n': 'x'}]) && !self.words.isSorted()":   `true`,
		"optional.ofNonZeroValue(self.none).hasValue()":                      `false`,
		"self.words[?5].orValue(self.words[1])":                              `"a"`,
		"self.half * 3.0":                                                    `1.5`,
	} {
		e, err := Compile(source, Scope{Self: kubeschema.Untyped}, kubeschema.Untyped)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		got, err := evaluatorOf(nil).Value(t.Context(), e, self)
		if string(got.JSON()) != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", source, got.JSON(), err, want)
		}
	}
}
