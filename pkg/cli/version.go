package cli

import "github.com/spf13/cobra"

func newVersionCommand(Streams) *cobra.Command { return &cobra.Command{Use: "version", Hidden: true} }
