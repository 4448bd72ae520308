package export_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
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
	args := append([]string{"export", "--kubernetes-version=1.34", "--name", name, "--rules", writeRules(t, rules)}, flags...)
	testenv.Must(t, cli.Run(t.Context(), args, cli.Streams{Out: &out, Err: &notes}))
	t.Cleanup(func() {
		kubectl(t, "", "delete", "mutatingadmissionpolicybindings,mutatingadmissionpolicies", "-l", "kubegraft.io/export="+name)
	})
	kubectl(t, out.String(), "apply", "--server-side", "-f", "-")
}

func TestWhatIsLeftAlone(t *testing.T) {
	optOut := map[string]string{optOutLabel: "true"}
	namespace, excluded := newNamespace(t, nil), newNamespace(t, nil)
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
	older, err := write(t.Context(), unmutated, podIn(newNamespace(t, nil), ""))
	testenv.Must(t, err)

	create(t, mutations("match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {seen: 'true'}}}}]"), "--exclude-namespace", excluded)
	elsewhere := newNamespace(t, nil)
	testenv.Must(t, api.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default", Namespace: metav1.NamespaceSystem}}))
	optingOut := older.DeepCopy()
	optingOut.SetLabels(optOut)
	optedOut := podIn(elsewhere, "")
	optedOut.SetLabels(optOut)
	for name, o := range map[string]*object{
		"":                    podIn(elsewhere, ""),
		"kube-system":         podIn(metav1.NamespaceSystem, ""),
		"excluded namespace":  podIn(excluded, ""),
		"opted-out namespace": podIn(newNamespace(t, optOut), ""),
		"opted-out object":    optedOut,
		"opting out":          optingOut,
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
		first = "steps: [{set: {metadata: {labels: {first: 'true'}}}}]"
		fails = "steps: [{set: {metadata: {labels: {a: b}, annotations: {a: {$cel: self.metadata.labels.absent}}}}}]"
		last  = "steps: [{set: {metadata: {labels: {last: 'true'}}}}]"
	)
	namespace := newNamespace(t, nil)
	create(t, mutations(
		"match: {kinds: [ConfigMap]}, "+first, "match: {kinds: [ConfigMap]}, "+fails, "match: {kinds: [ConfigMap]}, "+last,
		"match: {kinds: [Secret]}, onError: Deny, "+fails,
		"match: {kinds: [Pod]}, onError: Deny, steps: [{set: {spec: {securityContext: {runAsNonRoot: true}}}}]",
	))
	named := func(kind string) *object {
		return placed(t, testenv.Object(t, "{apiVersion: v1, kind: "+kind+", metadata: {name: a}}"), namespace)
	}
	if diff := cmp.Diff(map[string]string{"first": "true", "last": "true"}, through(t, unmutated, named("ConfigMap")).GetLabels()); diff != "" {
		t.Errorf("under Warn, want the labels of the other rules:\n%s", diff)
	}
	if _, err := try(t, unmutated, named("Secret")); err == nil || !strings.Contains(shortened(err.Error()), "no such key") {
		t.Errorf("under Deny, got %v; want the cause", err)
	}
	root := pod.object(t, namespace, "", "securityContext: {runAsUser: 0}, "+app)
	const reason = "rule rule-4: spec.securityContext.runAsNonRoot: the kubelet does not start user 0"
	if _, err := try(t, unmutated, root); err == nil || !strings.Contains(shortened(err.Error()), reason) {
		t.Errorf("for a set that is not valid, got %v; want %q", err, reason)
	}
}

// A policy that wrote a field which the cluster lacks would block the write, whatever its failurePolicy.
func TestFieldThatTheClusterLacks(t *testing.T) {
	create(t, mutations(
		"match: {kinds: [Pod]}, steps: [{target: Containers, default: {readinessProbe: {grpc: {port: 80, mode: TLS}}}}]",
		"match: {kinds: [Pod]}, steps: [{set: {metadata: {labels: {seen: 'true'}}}}]",
	), "--skip-unsupported")
	if stored := through(t, unmutated, pod.object(t, newNamespace(t, nil), "", app)); stored.GetLabels()["seen"] == "" {
		t.Errorf("the other rule did not run: %v", stored.GetLabels())
	}
}

func TestWhatACRDValidatesIsRefused(t *testing.T) {
	for fragment, want := range map[string]string{
		"range: {min: 5}":            "validated together with other fields",
		"code: {$cel: request.name}": "cannot check a computed one",
	} {
		rules := mutations("match: {kinds: [example.com/Gadget]}, steps: [{default: {spec: {" + fragment + "}}}]")
		if _, err := export(t, "refused", rules); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fragment, err, want)
		}
	}
}

// Every stage of a move, in either direction, stores what the webhook alone does.
func TestBesideTheWebhook(t *testing.T) {
	const (
		env     = "match: {kinds: [Pod]}, steps: [{target: Containers, default: {env: [{name: A, value: {$cel: self.name}}]}}]"
		sidecar = `order: 1, match: {kinds: [Pod]}, steps: [{target: Pod, default: {spec: {containers: [{name: side, image: {$cel: "images.mirror('side', 'm.example')"}}]}}}]`
	)
	webhook, all, rest := serveEngines(t), uniqueName(webhookLane), uniqueName(webhookLane)
	webhook.load(t, all, mutations(env, sidecar), nil)
	webhook.load(t, rest, mutations(sidecar), nil)
	manifest := pod.object(t, newNamespace(t, nil), "", app)
	// The records differ, since the webhook notes only the edits that a policy has not made before it.
	want := testenv.WithoutRecords(through(t, all, manifest))

	create(t, mutations(env, sidecar), "--skip-unsupported")
	for stage, manager := range map[string]string{"both have the rule": all, "the webhook has only what stays": rest} {
		if diff := cmp.Diff(want, testenv.WithoutRecords(through(t, manager, manifest))); diff != "" {
			t.Errorf("%s: %s", stage, diff)
		}
	}
}
