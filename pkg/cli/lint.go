package cli

import "github.com/spf13/cobra"

func newLintCommand(Streams) *cobra.Command { return &cobra.Command{Use: "lint", Hidden: true} }
