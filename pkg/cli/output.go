package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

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
)

// isTerminal reports whether one of the Streams is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// writeDiffs writes unified diffs, in colour on a terminal unless NO_COLOR is set.
func writeDiffs(out io.Writer, files ...*yamledit.File) error {
	colour := isTerminal(out) && os.Getenv("NO_COLOR") == ""
	for _, file := range files {
		diff := file.Diff()
		if colour {
			diff = colourDiff(diff)
		}
		if _, err := io.WriteString(out, diff); err != nil {
			return err
		}
	}
	return nil
}

func colourDiff(diff string) string {
	colours := map[byte]string{'-': "\x1b[31m", '+': "\x1b[32m", '@': "\x1b[36m"}
	var coloured strings.Builder
	for line := range strings.Lines(diff) {
		if colour, ok := colours[line[0]]; ok {
			line = colour + strings.TrimRight(line, "\r\n") + "\x1b[0m\n"
		}
		coloured.WriteString(line)
	}
	return coloured.String()
}

// indentJSON lays valid JSON out on lines of its own.
func indentJSON(text []byte) []byte {
	var indented bytes.Buffer
	_ = json.Indent(&indented, yamlread.Respell(text), "", "  ")
	return append(indented.Bytes(), '\n')
}

// patchLine returns a JSON Patch as it is printed. kubectl patch will read it as YAML.
func patchLine(patch []byte) []byte {
	return append(yamlread.Respell(patch), '\n')
}

// toYAML needs the JSON respelled, because the library reads it with a YAML parser.
func toYAML(text []byte) ([]byte, error) {
	return yaml.JSONToYAML(yamlread.Respell(text))
}

// count returns a number with its noun, as in "1 rule" and "2 rules".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
