//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const recordedRules = `---
{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: region-env}, spec: {
  match: {kinds: [Deployment], namespaces: [e2e]}, steps: [{target: Containers, default: {env: [{name: REGION, value: eu}]}}]}}
---
{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: tier-label}, spec: {
  match: {kinds: [Deployment, ReplicaSet], namespaces: [e2e]}, steps: [{set: {metadata: {labels: {tier: gold}}}}]}}
`

// record follows a rule's edit from a Deployment to its Pod, and out again once the rule is deleted.
func (c *cluster) record(t *testing.T) {
	apply(t, recordedRules)
	defer kubectl(t, "delete", "--ignore-not-found", "mutation/region-env", "mutation/tier-label")
	kubectl(t, "wait", "--for=condition=Ready", "mutation/region-env", "mutation/tier-label", patience)
	awaitRuleOnEveryReplica(t, "region-env")
	awaitRuleOnEveryReplica(t, "tier-label")

	apply(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: recorded, namespace: e2e},
spec: {selector: {matchLabels: {app: recorded}}, template: {metadata: {labels: {app: recorded}}, spec: {
  terminationGracePeriodSeconds: 1, containers: [{name: app, image: %q, command: [sleep, "3600"]}]}}}}`, c.shell))
	defer kubectl(t, "-n", apps, "delete", "deployment/recorded")
	deployment, replicaSets, pod := c.awaitRecorded(t, 1)
	replicaSet := replicaSets[0]
	wantRegion(t, "the Deployment's template", deployment.Spec.Template, true)
	wantRegion(t, "the ReplicaSet's template", replicaSet.Spec.Template, true)
	wantRegion(t, "the Pod", pod, true)
	if deployment.Labels["tier"] != "gold" || replicaSet.Labels["tier"] != "gold" {
		t.Errorf("the Deployment has the labels %v and the ReplicaSet %v, want the rule's on both", deployment.Labels, replicaSet.Labels)
	}

	// The controller copies a Deployment's annotations to its ReplicaSet. If the webhook
	// changed that copy of the record, every sync would try to put it back.
	if want, got := recordOf(deployment.ObjectMeta), recordOf(replicaSet.ObjectMeta); want == "" || got != want {
		t.Errorf("the ReplicaSet has the record %q, want the Deployment's %q", got, want)
	}
	before := replicaSetUpdates(t)
	kubectl(t, "-n", apps, "patch", "deployment/recorded", "-p", `{"spec": {"revisionHistoryLimit": 5}}`)
	c.awaitRecorded(t, 1)
	if after := replicaSetUpdates(t); !slices.Equal(before, after) {
		t.Errorf("a sync with nothing to do updated a ReplicaSet:\nbefore: %s\nafter: %s", before, after)
	}

	kubectl(t, "delete", "mutation/region-env")
	awaitRuleOnNoReplica(t, "region-env")
	kubectl(t, "-n", apps, "rollout", "restart", "deployment/recorded")
	deployment, _, pod = c.awaitRecorded(t, 2)
	wantRegion(t, "the restarted template", deployment.Spec.Template, false)
	wantRegion(t, "the restarted Pod", pod, false)
}

// awaitRecorded waits until the Deployment has rolled out and has one Pod, and checks how many ReplicaSets that took.
func (c *cluster) awaitRecorded(t *testing.T, wantReplicaSets int) (appsv1.Deployment, []appsv1.ReplicaSet, corev1.PodTemplateSpec) {
	t.Helper()
	kubectl(t, "-n", apps, "rollout", "status", "deployment/recorded", "--timeout=90s")
	selected := []client.ListOption{client.InNamespace(apps), client.MatchingLabels{"app": "recorded"}}
	var pods corev1.PodList
	testenv.Eventually(t, func() error {
		err := c.client.List(t.Context(), &pods, selected...)
		if err == nil && len(pods.Items) != 1 {
			return fmt.Errorf("there are %d Pods, want 1", len(pods.Items))
		}
		return err
	})
	var replicaSets appsv1.ReplicaSetList
	testenv.Must(t, c.client.List(t.Context(), &replicaSets, selected...))
	if len(replicaSets.Items) != wantReplicaSets {
		t.Fatalf("there are %d ReplicaSets, want %d", len(replicaSets.Items), wantReplicaSets)
	}
	var deployment appsv1.Deployment
	testenv.Must(t, c.client.Get(t.Context(), client.ObjectKey{Namespace: apps, Name: "recorded"}, &deployment))
	return deployment, replicaSets.Items, corev1.PodTemplateSpec{ObjectMeta: pods.Items[0].ObjectMeta, Spec: pods.Items[0].Spec}
}

func recordOf(metadata metav1.ObjectMeta) string {
	return metadata.Annotations[v1alpha1.EditsAnnotation]
}

// wantRegion checks that a pod has both the edit of region-env and the record of it, or neither.
func wantRegion(t *testing.T, what string, pod corev1.PodTemplateSpec, want bool) {
	t.Helper()
	env, record := pod.Spec.Containers[0].Env, recordOf(pod.ObjectMeta)
	hasEdit := slices.Contains(env, corev1.EnvVar{Name: "REGION", Value: "eu"})
	isRecorded := strings.Contains(record, `"region-env"`)
	if hasEdit != want || isRecorded != want {
		t.Errorf("%s has the variables %v and the record %q; want region-env in both: %t", what, env, record, want)
	}
}

var replicaSetUpdateSeries = regexp.MustCompile(`apiserver_request_total\{.*resource="replicasets",.*subresource="",verb="PUT".*`)

// replicaSetUpdates returns the API server's counts of them. An update that the
// webhook turns into no change shows nowhere else, not even in a resourceVersion.
func replicaSetUpdates(t *testing.T) []string {
	t.Helper()
	series := replicaSetUpdateSeries.FindAllString(kubectl(t, "get", "--raw", "/metrics"), -1)
	if series == nil {
		t.Fatal("the API server has counted no update of a ReplicaSet, though earlier steps scaled some")
	}
	return series
}

// awaitRuleOnNoReplica reads the rules that each replica has loaded last.
func awaitRuleOnNoReplica(t *testing.T, name string) {
	t.Helper()
	for pod := range strings.FieldsSeq(kubectl(t, "-n", home, "get", "pods", "-o", "name")) {
		testenv.Eventually(t, func() error {
			loads := strings.Split(kubectl(t, "-n", home, "logs", pod), "Loaded rules")
			latest, _, _ := strings.Cut(loads[len(loads)-1], "\n")
			if strings.Contains(latest, name) {
				return fmt.Errorf("%s still has %s", pod, name)
			}
			return nil
		})
	}
}
