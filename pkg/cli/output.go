package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// The values of --output.
const (
	formatYAML  = "yaml"
	formatJSON  = "json"
	formatPatch = "patch"
	formatDiff  = "diff"
	formatTable = "table"
	formatText  = "text"
)

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func writeDiffs(out io.Writer, files ...*yamledit.File) error {
	for _, file := range files {
		if err := writeDiff(out, file.Diff()); err != nil {
			return err
		}
	}
	return nil
}

// writeDiff writes a diff, in colour on a terminal unless NO_COLOR is set.
func writeDiff(out io.Writer, diff string) error {
	if isTerminal(out) && os.Getenv("NO_COLOR") == "" {
		diff = colourDiff(diff)
	}
	_, err := io.WriteString(out, diff)
	return err
}

// The escape sequences by which a terminal is told a colour.
const (
	ansiRed   = "\x1b[31m"
	ansiGreen = "\x1b[32m"
	ansiCyan  = "\x1b[36m"
	ansiReset = "\x1b[0m"
)

// diffColours gives the colour of a line of a diff by its first character.
var diffColours = map[byte]string{'-': ansiRed, '+': ansiGreen, '@': ansiCyan}

func colourDiff(diff string) string {
	var coloured strings.Builder
	for line := range strings.Lines(diff) {
		if colour, ok := diffColours[line[0]]; ok {
			line = colour + strings.TrimRight(line, "\r\n") + ansiReset + "\n"
		}
		coloured.WriteString(line)
	}
	return coloured.String()
}

// indentJSON lays valid JSON out on lines of its own.
func indentJSON(text []byte) []byte {
	var indented bytes.Buffer
	// Indenting about triples a manifest. Without room, a long List would be copied as it grows.
	indented.Grow(4 * len(text))
	_ = json.Indent(&indented, yamlread.Respell(text), "", "  ") // Only invalid JSON can fail.
	return append(indented.Bytes(), '\n')
}

// patchLine returns a JSON Patch as it is printed. It is respelled because kubectl
// patch reads it with a YAML parser, which misreads some characters that JSON allows.
func patchLine(patch []byte) []byte {
	return append(yamlread.Respell(patch), '\n')
}

// toYAML needs the JSON respelled, because the library reads it with a YAML parser.
func toYAML(text []byte) ([]byte, error) {
	return yaml.JSONToYAML(yamlread.Respell(text))
}

// printable escapes, as JSON would, every character that could move the cursor, start a line or reorder text.
func printable(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// count returns a number with its noun, as in "1 rule" and "2 rules".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
