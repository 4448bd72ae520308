package gatekeeper

import (
	"slices"
	"strings"
	"testing"
)

var goodLocations = map[string]string{
	`spec.replicas`: `spec.replicas`,
	"  spec .\tports [ port :\n 0080 ] . x-y": `spec.ports[port=80].x-y`,
	`spec.containers[name:*].env[name: TZ]`:   `spec.containers[*].env[name=TZ]`,
	`spec.mounts[mountPath: "/a]b"]`:          `spec.mounts[mountPath="/a]b"]`,
	`metadata.labels."example.com/team"`:      `metadata.labels["example.com/team"]`,
	`data.'it\'s'`:                            `data["it's"]`,
	`data."\n\\"`:                             `data["n\\"]`,
	`_a.-b`:                                   `_a.-b`,
}

var badLocations = map[string]string{
	``:                             `want a field at the end`,
	`spec.`:                        `want a field at the end`,
	`.spec`:                        `want a field at ".spec"`,
	`spec..a`:                      `want a field at ".a"`,
	`spec.*`:                       `want a field at "*"`,
	`data.1st`:                     `want a field at "1st"`,
	`labels.example/team`:          `want "." or the end at "/team"`,
	`a[b:c][d:e]`:                  `want "." or the end at "[d:e]"`,
	`a[0]`:                         `want a key at "0]"`,
	`a[name]`:                      `want ":" at "]"`,
	`a[name:]`:                     `want a value or "*" at "]"`,
	`a[name: web*]`:                `want "]" at "*]"`,
	`a[name: 1st]`:                 `want "]" at "st]"`,
	`a[name: b`:                    `want "]" at the end`,
	`a[port: 9223372036854775808]`: `a number is too large`,
	`a."b\"`:                       `a quote is not closed`,
	strings.Repeat("a.", 64) + "a": `it has more than 64 parts`,
}

func TestParseLocation(t *testing.T) {
	for text, want := range goodLocations {
		parsed, err := parseLocation(text)
		if err != nil || parsed.path().String() != want {
			t.Errorf("%q: got %s and the error %v, want %s", text, parsed.path(), err, want)
		}
	}
	for text, want := range badLocations {
		if _, err := parseLocation(text); err == nil || err.Error() != want {
			t.Errorf("%q: got the error %v, want %s", text, err, want)
		}
	}
}

func TestAQuotedStarOrNumberIsAString(t *testing.T) {
	for text, want := range map[string]choice{`a[b: *]`: everyItem, `a[b: "*"]`: itemByString, `a[b: 1]`: itemByNumber, `a[b: "1"]`: itemByString} {
		parsed, err := parseLocation(text)
		if err != nil {
			t.Fatal(err)
		}
		if parsed.last().choice != want {
			t.Errorf("%s: got the choice %d, want %d", text, parsed.last().choice, want)
		}
	}
}

// Whatever parses must parse to the same again when it is written with every name in quotes.
func FuzzParseLocation(f *testing.F) {
	for text := range goodLocations {
		f.Add(text)
	}
	for text := range badLocations {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseLocation(text)
		if err != nil {
			return
		}
		again, err := parseLocation(spell(parsed))
		if err != nil || !slices.Equal(parsed, again) {
			t.Errorf("%q is %v, but %s is %v with the error %v", text, parsed, spell(parsed), again, err)
		}
	})
}

func spell(l location) string {
	quote := func(name string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"` }
	var text strings.Builder
	for _, s := range l {
		switch s.choice {
		case mapField:
			text.WriteString("." + quote(s.key))
		case everyItem:
			text.WriteString("[" + quote(s.key) + ":*]")
		case itemByString:
			text.WriteString("[" + quote(s.key) + ":" + quote(s.value) + "]")
		case itemByNumber:
			text.WriteString("[" + quote(s.key) + ":" + s.value + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
