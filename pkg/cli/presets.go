package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

func newPresetsCommand(streams Streams) *cobra.Command {
	return &cobra.Command{
		Use:   "presets [NAME]",
		Short: "List the built-in rules, or print one to copy",
		Example: `  # List the presets.
  kubegraft presets

  # Start a rule of your own from one.
  kubegraft presets dns-single-request-reopen > rules.yaml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: load.PresetNames(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listPresets(streams.Out)
			}
			text, err := load.PresetText(args[0])
			if err == nil {
				_, err = streams.Out.Write(text)
			}
			return err
		},
	}
}

func listPresets(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAME\tDESCRIPTION")
	for _, name := range load.PresetNames() {
		text, err := load.PresetText(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%s\n", name, firstSentence(string(text)))
	}
	return table.Flush()
}

// firstSentence returns that of the comment at the top of a rule file.
func firstSentence(text string) string {
	var words []string
	for line := range strings.Lines(text) {
		comment, ok := strings.CutPrefix(line, "#")
		if !ok {
			break
		}
		words = append(words, strings.Fields(comment)...)
	}
	sentence, _, _ := strings.Cut(strings.Join(words, " ")+" ", ". ")
	return strings.TrimSpace(sentence)
}
