package registration

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

// The annotation is a stored format, which a later release must be able to read.
func TestTheListOfRetainedResources(t *testing.T) {
	const steps = ", steps: [{set: {metadata: {labels: {a: b}}}}]"
	set := ruletest.Compile(t,
		"match: {kinds: [Pod, Deployment, example.com/Anvil, example.com/Absent, example.com/Gadget]}"+steps,
		"match: {kinds: [ConfigMap, example.com/Widget]}, podTemplatePath: spec.pod"+steps,
		`match: {kinds: [example.com/Widget]}, podTemplatePath: 'spec["a b.c\nd"]'`+steps,
		"match: {kinds: [example.com/Widget]}, podTemplatePath: 'spec.groups[*]'"+steps,
	)
	const want = `anvils.example.com
configmaps
deployments.apps
pods
widgets.example.com spec.groups[*]
widgets.example.com spec.pod
widgets.example.com spec["a b.c\nd"]
`
	var configuration metav1.ObjectMeta
	setRetained(&configuration, resourcesToRetain(set, someResources))
	if diff := cmp.Diff(want, configuration.Annotations[retainedAnnotation]); diff != "" {
		t.Errorf("the annotation (-want +got):\n%s", diff)
	}

	of := fieldpath.Of
	wantPaths := []fieldpath.Path{
		of(), of("spec", "a b.c\nd"), of("spec", "groups").Join(fieldpath.Segment{}), of("spec", "jobTemplate", "spec", "template"),
		of("spec", "pod"), of("spec", "template"), of("template"),
	}
	mistyped := "widgets.example.com spec[\nwidgets.example.com spec.pods[name=a]\nwidgets.example.com [*].pod\n"
	if diff := cmp.Diff(wantPaths, recordPaths(parseRetained(want+mistyped))); diff != "" {
		t.Errorf("the paths (-want +got):\n%s", diff)
	}
}
