// Package cli is the kubegraft command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
)

// Streams are a command's standard input, output and error. Data goes to Out,
// and notes to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// The exit statuses, which are those of diff.
const (
	exitSuccess  = 0
	exitFindings = 1
	exitError    = 2
)

// errFindings ends a command that worked and has already shown the differences
// or findings that it was asked to look for.
var errFindings = errors.New("differences or findings")

// Run runs the command that args name, and writes any error to streams.Err.
func Run(ctx context.Context, args []string, streams Streams) error {
	return RunAs(ctx, "kubegraft", args, streams)
}

// RunAs is Run for a program that was started by some path. That may make it a plugin of kubectl.
func RunAs(ctx context.Context, program string, args []string, streams Streams) error {
	root := newRootCommand(streams)
	args = adaptToKubectl(root, program, args)
	if args == nil {
		// Given nil, cobra would read os.Args, which are not this caller's arguments.
		args = []string{}
	}
	root.SetArgs(slices.Clone(args))
	err := root.ExecuteContext(ctx)
	if ExitCode(err) == exitError {
		fmt.Fprintln(streams.Err, root.DisplayName()+":", asTyped(root, err.Error()))
	}
	return err
}

// ExitCode returns the exit status for a result of Run: 0 for success, 1 for
// differences or findings, and 2 for an error.
func ExitCode(err error) int {
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		return exitError
	}
}

func newRootCommand(streams Streams) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubegraft",
		Short: "Change Kubernetes objects by writing the piece that you want",
		Long: `kubegraft changes Kubernetes objects by rule. You write the piece of the object
that you want; it works out the JSON Patch and proves it against the original.

Exit status is 0 for success, 1 for differences or findings, and 2 for errors.`,
		Example: `  # Run the admission webhook on this machine.
  kubegraft serve

  # See what a rule does to a manifest.
  kubegraft apply --rules rules.yaml -f deployment.yaml -o diff`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newServeCommand(streams),
		newApplyCommand(streams),
		newLintCommand(streams),
		newTestCommand(streams),
		newRepairCommand(streams),
		newPatchCommand(streams),
		newAuditCommand(streams),
		newExplainCommand(streams),
		newReconcileCommand(streams),
		newExportCommand(streams),
		newImportCommand(streams),
		newDeriveCommand(streams),
		newPresetsCommand(streams),
		newVersionCommand(streams),
	)
	addCompletionCommand(root)
	return root
}

// addCompletionCommand adds cobra's own command, and makes an unknown shell an error.
// Left as it is, the command would print its help and succeed, and a script would source that.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Example = "  # Complete commands and flags in this shell.\n  source <(kubegraft completion bash)"
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
}
