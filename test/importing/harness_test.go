package importing_test

import (
	"reflect"
	"strings"
	"testing"
)

// One job, written for each tool. It needs everything that the tools are told beside the object.
const (
	labelsForKyverno = `
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: labels}
spec:
  background: false
  rules:
    - name: labels
      match: {any: [{resources: {kinds: [Service, Widget], namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}}}]}
      context: [{name: site, configMap: {name: site, namespace: shop}}]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              seen: "{{ request.userInfo.username }} {{ request.operation }} {{ site.data.region }} {{ request.object.metadata.labels.app }}"
`
	labelsForKubegraft = `
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: labels}
spec:
  match: {kinds: [Service, example.com/Widget], namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}}
  variables: [{name: site, lookup: {kind: ConfigMap, name: site, namespace: shop}}]
  steps:
    - set:
        metadata:
          annotations:
            seen: {$cel: "[request.userInfo.username, request.operation, variables.site.data.region, object.metadata.labels.app].join(' ')"}
`
)

func TestBothToolsGetTheSameRequests(t *testing.T) {
	t.Parallel()
	in := drawInputs(t, labelsForKyverno, 0, 100)
	in.update = true
	in.stored = parseObjects(t, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: site, namespace: shop}\ndata: {region: eu}")
	theirs, ours := runKyverno(t, labelsForKyverno, in), applyRules(t, labelsForKubegraft, in)
	failed, changed := 0, 0
	for i, o := range in.objects {
		if (theirs[i].failure == "") != (ours[i].failure == "") {
			t.Errorf("%s: Kyverno's failure is %q, and kubegraft's is %q", objectID(o), theirs[i].failure, ours[i].failure)
		}
		if theirs[i].failure != "" {
			failed++
			continue
		}
		if diff := storedDiff(theirs[i].object, ours[i].object); diff != "" {
			t.Errorf("%s: %s", objectID(o), diff)
		}
		if strings.HasPrefix(accessors(ours[i].object).GetAnnotations()["seen"], "alice UPDATE eu ") {
			changed++
		}
	}
	if failed == 0 || changed == 0 || failed+changed == len(in.objects) {
		t.Errorf("of %d objects, %d failed and %d changed; want some of each, and some of neither", len(in.objects), failed, changed)
	}
}

func TestRandomObjectsAreValid(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"", "spec: {kinds: [Pod]}"} {
		in := randomInputs(t, policy)
		if !reflect.DeepEqual(in, randomInputs(t, policy)) {
			t.Error("the same seeds gave other objects")
		}
		for i, o := range in.objects {
			if err := dryRunCreate(t, o); err != nil {
				t.Errorf("seed %d: %v", *firstSeed+i, err)
			}
		}
	}
}
