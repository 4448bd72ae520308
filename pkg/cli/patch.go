package cli

import "github.com/spf13/cobra"

func newPatchCommand(Streams) *cobra.Command { return &cobra.Command{Use: "patch", Hidden: true} }
