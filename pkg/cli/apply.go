package cli

import "github.com/spf13/cobra"

func newApplyCommand(Streams) *cobra.Command { return &cobra.Command{Use: "apply", Hidden: true} }
