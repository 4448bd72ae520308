//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// clusterLabel is what the sample fixed-label sets to eu-west.
const clusterLabel = "example.com/cluster"

// labelsUnderSelectors runs the sample fixed-label beside real controllers. One that
// disowned its Pod or its ReplicaSet would make another, and never finish its rollout.
func (c *cluster) labelsUnderSelectors(t *testing.T) {
	kubectl(t, "apply", "-f", "config/samples/fixed-label/rule.yaml")
	defer kubectl(t, "delete", "mutation/fixed-label")
	kubectl(t, "wait", "--for=condition=Ready", "mutation/fixed-label", patience)
	awaitRuleOnEveryReplica(t, "fixed-label")
	awaitOutput(t, "eu-west", "-n", apps, "run", "probe", "--image=any", "--dry-run=server", "-o", `jsonpath={.metadata.labels.example\.com/cluster}`)

	for _, test := range []struct {
		name string
		// requirement is on clusterLabel, and own is the value that the template has for it, if any.
		requirement, own string
		want             string
	}{
		{name: "own-value", own: "us", want: "us"},
		{name: "does-not-exist", requirement: "operator: DoesNotExist"},
		{name: "not-in", requirement: "operator: NotIn, values: [eu-west]"},
		{name: "not-in-another", requirement: "operator: NotIn, values: [us]", want: "eu-west"},
	} {
		t.Run(test.name, func(t *testing.T) {
			labels, expressions := "app: "+test.name, ""
			if test.own != "" {
				labels += fmt.Sprintf(", %s: %s", clusterLabel, test.own)
			}
			if test.requirement != "" {
				expressions = fmt.Sprintf("{key: %s, %s}", clusterLabel, test.requirement)
			}
			apply(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: %[2]s},
spec: {selector: {matchLabels: {%[3]s}, matchExpressions: [%[4]s]}, template: {metadata: {labels: {%[3]s}}, spec: {
  terminationGracePeriodSeconds: 1, containers: [{name: app, image: %[5]q, command: [sleep, "3600"]}]}}}}`,
				test.name, apps, labels, expressions, c.shell))
			defer kubectl(t, "-n", apps, "delete", "deployment/"+test.name)
			kubectl(t, "-n", apps, "rollout", "status", "deployment/"+test.name, "--timeout=90s")
			c.wantOnePodAndOneReplicaSet(t, test.name, test.want)
		})
	}
}

// awaitRuleOnEveryReplica matters because Ready speaks only for the replica that holds the Lease.
func awaitRuleOnEveryReplica(t *testing.T, name string) {
	t.Helper()
	for pod := range strings.FieldsSeq(kubectl(t, "-n", home, "get", "pods", "-o", "name")) {
		testenv.Eventually(t, func() error {
			if !strings.Contains(kubectl(t, "-n", home, "logs", pod), name) {
				return fmt.Errorf("%s has not loaded %s", pod, name)
			}
			return nil
		})
	}
}

func (c *cluster) wantOnePodAndOneReplicaSet(t *testing.T, app, wantLabel string) {
	t.Helper()
	var pods corev1.PodList
	var replicaSets appsv1.ReplicaSetList
	for _, list := range []client.ObjectList{&pods, &replicaSets} {
		testenv.Must(t, c.client.List(t.Context(), list, client.InNamespace(apps), client.MatchingLabels{"app": app}))
	}
	if len(pods.Items) != 1 || len(replicaSets.Items) != 1 {
		t.Fatalf("got %d Pods and %d ReplicaSets, want one of each", len(pods.Items), len(replicaSets.Items))
	}
	for _, object := range []client.Object{&pods.Items[0], &replicaSets.Items[0]} {
		if metav1.GetControllerOf(object) == nil {
			t.Errorf("%s has no controller", object.GetName())
		}
		if got := object.GetLabels()[clusterLabel]; got != wantLabel {
			t.Errorf("%s has the label %q, want %q", object.GetName(), got, wantLabel)
		}
	}
}
