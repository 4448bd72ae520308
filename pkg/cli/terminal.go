package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

const stdinName = "<stdin>"

// readInput reads a file, or standard input for "-", and returns its name for messages.
func readInput(streams Streams, path string) (name string, data []byte, err error) {
	if path == "-" {
		data, err = yamldoc.ReadAll(stdinName, streams.In)
		return stdinName, data, err
	}
	data, err = yamldoc.ReadFile(path)
	return path, data, err
}

// isTerminal reports whether one of the Streams is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// writeDiff writes a unified diff, in colour on a terminal unless NO_COLOR is set.
func writeDiff(out io.Writer, diff string) error {
	if isTerminal(out) && os.Getenv("NO_COLOR") == "" {
		diff = colourDiff(diff)
	}
	_, err := io.WriteString(out, diff)
	return err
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
	_ = json.Indent(&indented, text, "", "  ")
	return append(indented.Bytes(), '\n')
}
