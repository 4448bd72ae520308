package cli

import "github.com/spf13/cobra"

func newPresetsCommand(Streams) *cobra.Command { return &cobra.Command{Use: "presets", Hidden: true} }
