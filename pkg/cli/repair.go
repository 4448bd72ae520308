package cli

import "github.com/spf13/cobra"

func newRepairCommand(Streams) *cobra.Command { return &cobra.Command{Use: "repair", Hidden: true} }
