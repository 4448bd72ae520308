package cli

import "github.com/spf13/cobra"

func newAuditCommand(Streams) *cobra.Command { return &cobra.Command{Use: "audit", Hidden: true} }
