package export_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/cli"
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

func kubectl(t *testing.T, stdin string, args ...string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // Clean-ups call it too.
	path, err := tools.Path(ctx, "kubectl")
	testenv.Must(t, err)
	cmd := exec.CommandContext(ctx, path, append(args, "--kubeconfig", cluster.Kubeconfig, "--cache-dir=")...)
	cmd.Stdin = strings.NewReader(stdin)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %.2000s", err, output)
	}
	testenv.Must(t, policies.Await(ctx, api))
}

// create installs what export prints, as a user does. It acts on every field manager.
func create(t *testing.T, rules string, flags ...string) {
	t.Helper()
	var out, notes strings.Builder
	name := uniqueName("installed-")
	args := append([]string{"export", "--api-version=v1beta1", "--name", name, "--rules", writeRules(t, rules)}, flags...)
	testenv.Must(t, cli.Run(t.Context(), args, cli.Streams{Out: &out, Err: &notes}))
	t.Cleanup(func() {
		kubectl(t, "", "delete", "mutatingadmissionpolicybindings,mutatingadmissionpolicies", "-l", "kubegraft.io/export="+name)
	})
	kubectl(t, out.String(), "create", "-f", "-")
}

func TestWhatIsLeftAlone(t *testing.T) {
	optOut := map[string]string{optOutLabel: "true"}
	namespace, excluded := cluster.Namespace(t, nil), cluster.Namespace(t, nil)
	podIn := func(namespace, metadata string) *object {
		return pod.object(t, namespace, metadata, "nodeName: a, "+app)
	}

	deleted, err := write(t.Context(), unmutated, podIn(namespace, "finalizers: [example.com/a]"))
	testenv.Must(t, err)
	testenv.Must(t, api.Delete(t.Context(), deleted))
	testenv.Must(t, api.Get(t.Context(), client.ObjectKeyFromObject(deleted), deleted))
	replacement := podIn(namespace, "finalizers: [example.com/a]")
	replacement.SetResourceVersion(deleted.GetResourceVersion())
	replacement.Object["spec"] = deleted.Object["spec"]
	older, err := write(t.Context(), unmutated, podIn(cluster.Namespace(t, nil), ""))
	testenv.Must(t, err)

	create(t, mutations("match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {seen: 'true'}}}}]"), "--exclude-namespace", excluded)
	elsewhere := cluster.Namespace(t, nil)
	optedOut := podIn(elsewhere, "")
	optedOut.SetLabels(optOut)
	for name, o := range map[string]*object{
		"":                    podIn(elsewhere, ""),
		"kube-system":         podIn(metav1.NamespaceSystem, ""),
		"excluded namespace":  podIn(excluded, ""),
		"opted-out namespace": podIn(cluster.Namespace(t, optOut), ""),
		"opted-out object":    optedOut,
		"mirror pod":          podIn(elsewhere, "annotations: {"+corev1.MirrorPodAnnotationKey+": a}"),
		"being deleted":       deleted,
		"replaced meanwhile":  replacement,
	} {
		if seen := through(t, unmutated, o).GetLabels()["seen"] != ""; seen != (name == "") {
			t.Errorf("case %q: mutated is %v", name, seen)
		}
	}
	testenv.Must(t, api.Status().Update(t.Context(), older))
	if older.GetLabels()["seen"] != "" {
		t.Error("a write to a subresource was mutated")
	}
}

func TestFailures(t *testing.T) {
	const (
		works = "steps: [{set: {metadata: {labels: {seen: 'true'}}}}]"
		fails = "steps: [{set: {metadata: {labels: {a: {$cel: self.metadata.labels.absent}}}}}]"
	)
	namespace := cluster.Namespace(t, nil)
	create(t, mutations(
		"match: {kinds: [ConfigMap]}, "+works, "match: {kinds: [ConfigMap]}, "+fails,
		"match: {kinds: [Secret]}, onError: Deny, "+fails,
		"match: {kinds: [Pod]}, steps: [{target: Pod, set: {spec: {evictionResponders: [{name: example.com/a}]}}}]",
		`match: {kinds: [example.com/Widget]}, onError: Deny, steps: [{remove: ["spec.a[*].b[name=x]"]}]`,
	))
	named := func(apiVersion, kind, rest string) *object {
		return placed(t, testenv.Object(t, "{apiVersion: "+apiVersion+", kind: "+kind+", metadata: {name: a, labels: {b: c}}, "+rest+"}"), namespace)
	}
	if labels := through(t, unmutated, named("v1", "ConfigMap", "")).GetLabels(); len(labels) != 1 {
		t.Errorf("under Warn, got the labels %v; want no rule's change", labels)
	}
	if _, err := try(t, unmutated, named("v1", "Secret", "")); err == nil || !strings.Contains(shortened(err.Error()), "absent") {
		t.Errorf("under Deny, got %v; want the cause", err)
	}
	if _, err := try(t, unmutated, pod.object(t, namespace, "", app)); !apierrors.IsInternalError(err) || !strings.Contains(err.Error(), "unknown field") {
		t.Errorf("for a field that the cluster lacks, got %v; want the write refused", err)
	}
	huge := named("example.com/v1", "Widget", "spec: {a: [{b: [{name: x}, {size: 9007199254740993}]}]}")
	if _, err := try(t, unmutated, huge); err == nil || !strings.Contains(shortened(err.Error()), "beyond 2^53") {
		t.Errorf("for an integer that a patch would damage, got %v; want a failure", err)
	}
}

// Every stage of a move, in either direction, stores what the webhook alone does.
func TestBesideTheWebhook(t *testing.T) {
	const (
		env     = "match: {kinds: [Deployment]}, steps: [{target: Containers, default: {env: [{name: A, value: {$cel: self.name}}]}}]"
		sidecar = `order: 1, match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {containers: [{name: side, image: {$cel: "images.mirror('side', 'm.example')"}}]}}}]`
	)
	webhook, all, rest := serveEngines(t), uniqueName(webhookLane), uniqueName(webhookLane)
	webhook.load(t, all, mutations(env, sidecar))
	webhook.load(t, rest, mutations(sidecar))
	manifest := deployment.object(t, cluster.Namespace(t, nil), "", app)
	want := through(t, all, manifest)

	create(t, mutations(env, sidecar), "--skip-unsupported")
	for stage, manager := range map[string]string{"both have the rule": all, "the webhook has only what stays": rest} {
		if diff := cmp.Diff(want, through(t, manager, manifest)); diff != "" {
			t.Errorf("%s: %s", stage, diff)
		}
	}
}
