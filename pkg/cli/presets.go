package cli

import (
	"fmt"
	"io"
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
			return printPreset(streams.Out, args[0])
		},
	}
}

func listPresets(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAME\tDESCRIPTION")
	for _, name := range load.PresetNames() {
		description, err := load.PresetDescription(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%s\n", name, description)
	}
	return table.Flush()
}

func printPreset(out io.Writer, name string) error {
	text, err := load.PresetText(name)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}
