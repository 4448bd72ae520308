package offline

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestWhatOptsOutIsLeftOut(t *testing.T) {
	const labels = `labels: {kubegraft.io/ignore: "true"}`
	options := Options{OptOutLabel: v1alpha1.DefaultOptOutLabel}
	preset, err := load.Rules(nil, []string{"dns-single-request-reopen"}, kubeschema.NewCatalog())
	testenv.Must(t, err)
	checkScenarios(t, map[string]scenario{
		"not true": {
			rules:   labelling(t, ""),
			input:   configMap + "  " + strings.Replace(labels, "true", "false", 1),
			options: options,
			patches: []string{`[{"op":"add","path":"/metadata/labels/team","value":"shop"}]`},
		},
		"pod template": {
			rules:   preset,
			input:   "apiVersion: apps/v1\nkind: Deployment\nspec: {template: {metadata: {" + labels + "}, spec: {containers: [{name: c, image: i}]}}}\n",
			options: options,
			patches: []string{noPatch},
		},
		"a cluster-scoped object has no namespace to opt out": {
			rules:   labelling(t, ""),
			input:   "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}\n---\n" + configMap,
			state:   State{NamespaceLabels: map[string]string{v1alpha1.DefaultOptOutLabel: "true"}},
			options: options,
			patches: []string{teamPatch, noPatch},
		},
	})
}
