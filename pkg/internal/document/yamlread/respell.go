package yamlread

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// escapeOrUnprintable matches a surrogate pair, any other escape, and the characters
// that JSON may have raw but that YAML refuses or takes for a line break.
var escapeOrUnprintable = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.|[\x7f-\x9f\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)

// Respell returns valid JSON with its strings spelt so that they mean the same to a
// YAML parser. kubectl uses one for every document of a YAML stream, and for a JSON Patch.
// Most JSON needs no change, and is then returned without a copy.
func Respell(json []byte) []byte {
	if !mayNeedRespelling(json) {
		return json
	}
	return escapeOrUnprintable.ReplaceAllFunc(json, func(match []byte) []byte {
		if match[0] != '\\' {
			character, _ := utf8.DecodeRune(match)
			return fmt.Appendf(nil, `\u%04x`, character)
		}
		if match[1] != '/' && len(match) == len(`\n`) {
			return match
		}
		// The parser knows neither \/ nor surrogate pairs, but takes those characters raw.
		character, _ := jsontext.AppendUnquote(nil, `"`+string(match)+`"`)
		return character
	})
}

// mayNeedRespelling is false for ASCII with no escapes but those that YAML has too.
func mayNeedRespelling(json []byte) bool {
	for _, escape := range []string{`\/`, `\ud`, `\uD`} {
		if bytes.Contains(json, []byte(escape)) {
			return true
		}
	}
	return slices.ContainsFunc(json, func(c byte) bool { return c > '~' })
}
