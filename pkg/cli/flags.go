package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// addOfflineFlags is for the commands that run rules on manifests.
func addOfflineFlags(cmd *cobra.Command, options *offline.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.User.Username, "as", kubeschema.DefaultUser, "the user name that rules see in request.userInfo")
	flags.StringArrayVar(&options.User.Groups, "as-group", nil, "a group that rules see in request.userInfo; may be repeated")
	flags.BoolVar(&options.Pods, "pods", false, "also run the rules on each workload's Pods, and put their edits into its pod template")
	flags.BoolVar(&options.Explain, "explain", false, "say why each rule matched or not, what it changed, and what a guard held back")
	flags.BoolVar(&options.WarnOnFailure, "warn-on-failure", false,
		"warn of a rule that fails and go on without its edits, as the webhook does, unless it has onError: Deny")
	addOptOutFlag(cmd, &options.OptOutLabel)
}

// addSourceFlags is for the files that stand in for a cluster and for registries.
func addSourceFlags(cmd *cobra.Command, sources *offline.Sources) {
	flags := cmd.Flags()
	flags.StringArrayVar(&sources.Objects, "objects", nil, "a `FILE` or directory of objects for lookups to find, beside those of the input; may be repeated")
	flags.StringArrayVar(&sources.Images, "images", nil, "a `FILE` that lists images as {image, digest, labels, annotations}, in place of a registry; may be repeated")
}

// addExclusionFlags is for the commands that stand in for the chart's registration.
func addExclusionFlags(cmd *cobra.Command, exclusions *exempt.Exclusions) {
	cmd.Flags().StringSliceVar(&exclusions.Namespaces, "exclude-namespace", nil, "`NAMESPACE` to leave out, besides kube-system; may be repeated")
	addOptOutFlag(cmd, &exclusions.OptOutLabel)
}

func addOptOutFlag(cmd *cobra.Command, label *string) {
	cmd.Flags().StringVar(label, "opt-out-label", v1alpha1.DefaultOptOutLabel, "leave out objects and namespaces that have this `LABEL` set to \"true\"; empty for none")
}

const patchFlagUsage = "the `PATCH`: a JSON or YAML file, - for standard input, or the JSON itself"

// readPatch reads the value of --patch.
func readPatch(ctx context.Context, stdin io.Reader, value string) (yamlread.Document, error) {
	trimmed := strings.TrimSpace(value)
	isJSON := strings.HasPrefix(trimmed, "[") || strings.HasPrefix(trimmed, "{")
	if isJSON {
		return yamlread.ReadOneStrict("--patch", []byte(value))
	}
	file, err := offline.ReadFileOrStdin(ctx, stdin, value)
	if err != nil {
		return yamlread.Document{}, err
	}
	return yamlread.ReadOneStrict(file.Name, file.Data)
}
