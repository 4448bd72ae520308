package yamlread

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	kubectl "sigs.k8s.io/yaml"
)

func TestRespelledJSONMeansTheSameAsYAML(t *testing.T) {
	var everyCharacter strings.Builder
	for character := ' '; character <= 0x10100; character++ {
		if utf8.ValidRune(character) && character != '"' && character != '\\' {
			everyCharacter.WriteString(string(character) + " ")
		}
	}
	for name, text := range map[string]string{
		"raw":        `"` + everyCharacter.String() + `"`,
		"delete":     "\"\x7f\"",
		"slash":      `"\/"`,
		"pair":       `"\ud83d\ude00"`,
		"upper pair": `"\uD83D\uDE00"`,
		"escapes":    `"\/ \\/ \\\/ \" \b\f\n\r\t \u0000 \u0085 \ud83d\ude00 \uD83D\uDE00 \\ud83d\\ude00"`,
	} {
		var want, asJSON, asYAML string
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		respelled := Respell([]byte(text))
		if err := json.Unmarshal(respelled, &asJSON); err != nil || asJSON != want {
			t.Errorf("%s: as JSON it reads otherwise, with the error %v", name, err)
		}
		if err := kubectl.Unmarshal(respelled, &asYAML); err != nil || asYAML != want {
			t.Errorf("%s: as YAML it reads otherwise, with the error %v", name, err)
		}
	}
}

func BenchmarkRespell(b *testing.B) {
	text := []byte(`[` + strings.Repeat(`{"name":"web","command":"echo \"ready\"\n"},`, 1000) + `{}]`)
	for b.Loop() {
		Respell(text)
	}
}
