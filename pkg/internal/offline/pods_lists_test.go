package offline

import (
	"fmt"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func TestPodsOfTemplatesInAList(t *testing.T) {
	const optedOut = `template: {metadata: {labels: {kubegraft.io/ignore: "true"}}, spec: {containers: [{name: app, image: nginx}]}}`
	fleet := manifest("example.com/v1", "Fleet",
		"groups: [{name: a, "+webTemplate+"}, {name: b, "+optedOut+"}, {name: c}, {name: d, "+webTemplate+"}]")
	forGroups := func(steps string) *rule.Set {
		return ruletest.Compile(t, "match: {kinds: [Pod]}, steps: ["+steps+"]",
			"match: {kinds: [example.com/Fleet], names: [other]}, podTemplatePath: 'spec.groups[*].template', "+labelSteps)
	}
	const replace = `{"op":"replace","path":"/spec/groups/%d/template/spec/containers/0/image","value":"mirror/nginx"}`
	patches := []string{fmt.Sprintf("["+replace+","+replace+"]", 0, 3)}
	const omitted = "in.yaml:1: Fleet web" + notShown + "spec.groups[name=%s].template.spec.hostname: " +
		"it depends on a name or a label that the controller chooses"

	checkWithPods(t, map[string]scenario{
		"each template shows its own Pods' edits": {rules: forGroups(newImage), input: fleet, patches: patches},
		"an edit that is not shown names its template": {
			rules:   forGroups(newImage + `, {set: {spec: {hostname: {$cel: "object.metadata.ownerReferences[0].uid"}}}}`),
			input:   fleet,
			patches: patches,
			notes:   recordedNotes{fmt.Sprintf(omitted, "a"), fmt.Sprintf(omitted, "d")},
		},
	})
}
