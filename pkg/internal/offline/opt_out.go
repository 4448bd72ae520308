package offline

import (
	"bytes"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// learnOptOuts reads the Namespaces among the inputs if one of them may have the
// opt-out label. Inputs that never mention the label are spared a second parse.
func (n *fileNamespaces) learnOptOuts(label string) error {
	if label == "" {
		return nil
	}
	for _, file := range n.objects.inputFiles {
		if bytes.Contains(charset.Decode(file.Data), []byte(label)) {
			return n.objects.learnInputs(kubeschema.NamespaceKind)
		}
	}
	return nil
}

// optsOut reports whether a namespace has the opt-out label, so that the webhook
// would never be sent its objects. The name is empty for a cluster-scoped object.
func (n *fileNamespaces) optsOut(name, label string) bool {
	if name == "" || label == "" {
		return false
	}
	given, _ := n.given(name)
	return exempt.LabelsOptOut(overlay(given.Labels, n.labels), label)
}
