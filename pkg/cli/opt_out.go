package cli

import (
	"bytes"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

func addOptOutFlag(cmd *cobra.Command, label *string) {
	cmd.Flags().StringVar(label, "opt-out-label", v1alpha1.DefaultOptOutLabel, "leave out objects and namespaces that have this `LABEL` set to \"true\"; empty for none")
}

// optedOut returns a test for the namespaces whose objects the webhook would never be sent.
func (n *fileNamespaces) optedOut(label string) (func(name string) bool, error) {
	if label == "" {
		return func(string) bool { return false }, nil
	}
	// Finding the Namespaces among the inputs means parsing them twice, so it is done only if one may have the label.
	mentionsLabel := func(file *yamledit.File) bool { return bytes.Contains(charset.Decode(file.Data), []byte(label)) }
	if slices.ContainsFunc(n.inputs, mentionsLabel) {
		if err := n.learnInputs(); err != nil {
			return nil, err
		}
	}
	return func(name string) bool {
		return name != "" && exempt.LabelsOptOut(overlay(n.known[name].Labels, n.labels), label)
	}, nil
}
