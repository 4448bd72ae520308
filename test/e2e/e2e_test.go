//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	apps = "e2e"
	// values make a write that misses the webhook an error, and leave a slow machine time to answer.
	values = `
presets: [dns-single-request-reopen, resolv-conf-poststart, nfs-path-pattern]
webhook: {failurePolicy: Fail, timeoutSeconds: 25}
rules:
  from-chart:
    match: {kinds: [ConfigMap], namespaces: [e2e]}
    steps: [{set: {metadata: {annotations: {chart: "${a} {{ b }}"}}}}]
`
	option = "single-request-reopen"
)

// TestKubegraft follows one cluster from install to uninstall. Each step builds on those before.
func TestKubegraft(t *testing.T) {
	c := startCluster(t)
	apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: e2e}}")
	t.Cleanup(func() {
		if t.Failed() {
			showState(t)
		}
		testenv.Must(t, helm("", "uninstall", "kubegraft", "--ignore-not-found"))
		kubectl(t, "delete", "--ignore-not-found", patience, "namespace/"+apps, "namespace/"+home, "storageclass/e2e", "crd/mutations.kubegraft.io")
	})
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"install", c.install},
		{"presets", c.presets},
		{"mutations", c.mutations},
		{"labels under a selector", c.labelsUnderSelectors},
		{"the record", c.record},
		{"rolling restart", c.missingNoWrite(restart)},
		{"helm upgrade", c.missingNoWrite(c.changeRules)},
		{"helm upgrade to a bad rule", c.missingNoWrite(upgradeToBadRule)},
		{"CA rotation", c.missingNoWrite(c.rotateCA)},
		{"every replica down", c.outage},
		{"uninstall", c.uninstall},
		{"reinstall", c.reinstall},
		{"plain manifests", c.plainManifests},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

// annotated checks the annotation that a new ConfigMap gets; "" is none.
func (c *cluster) annotated(key, want string) func() error {
	return func() error {
		object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "write-", Namespace: apps}}
		if err := c.client.Create(context.Background(), object); err != nil {
			return err
		}
		if got := object.Annotations[key]; got != want {
			return fmt.Errorf("annotation %s is %q, want %q", key, got, want)
		}
		return nil
	}
}

func (c *cluster) chartRuleApplies() error { return c.annotated("chart", "${a} {{ b }}")() }

func stamp(value string) string {
	return `{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: stamp},
spec: {match: {kinds: [ConfigMap]}, steps: [{set: {metadata: {annotations: {stamp: ` + value + `}}}}]}}`
}

// install uses the default values, and expects the option in a running container.
func (c *cluster) install(t *testing.T) {
	testenv.Must(t, upgrade("{}"))
	c.awaitDefaultPreset(t)
	if got := c.resolvConf(t, "default-values", "{}"); strings.Count(got, option) != 1 {
		t.Errorf("/etc/resolv.conf should have the option once:\n%s", got)
	}
}

// awaitDefaultPreset allows for a ready Service refusing connections for a moment.
func (c *cluster) awaitDefaultPreset(t *testing.T) {
	t.Helper()
	awaitOutput(t, option, "-n", apps, "run", "probe", "--image=any", "--dry-run=server", "-o", "jsonpath={.spec.dnsConfig.options[0].name}")
}

// resolvConf runs a Deployment, and returns the file as its container sees it.
func (c *cluster) resolvConf(t *testing.T, name, securityContext string) string {
	t.Helper()
	apply(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: e2e},
spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {
  terminationGracePeriodSeconds: 1, securityContext: %[2]s, containers: [{name: app, image: %[3]q, command: [sleep, "3600"]}]}}}}`,
		name, securityContext, c.shell))
	kubectl(t, "-n", apps, "rollout", "status", "deployment/"+name, patience)
	return kubectl(t, "-n", apps, "exec", "deployment/"+name, "--", "cat", "/etc/resolv.conf")
}

func (c *cluster) presets(t *testing.T) {
	testenv.Must(t, upgrade(values))
	awaitRollout(t)
	testenv.Eventually(t, c.chartRuleApplies)

	if got := c.resolvConf(t, "root", "{}"); strings.Count(got, option) != 2 {
		t.Errorf("as root, /etc/resolv.conf should have the option from dnsConfig and from the hook:\n%s", got)
	}
	if got := c.resolvConf(t, "non-root", "{runAsUser: 1000}"); strings.Count(got, option) != 1 {
		t.Errorf("as another user, /etc/resolv.conf should have the option from dnsConfig alone:\n%s", got)
	}
	awaitOutput(t, "0", "-n", apps, "get", "pods", "-l", "app=non-root", "-o", "jsonpath={..restartCount}{..postStart}")

	apply(t, "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: e2e}, provisioner: k8s-sigs.io/nfs-subdir-external-provisioner}")
	awaitOutput(t, "${.PVC.namespace}/${.PVC.name}", "get", "storageclass/e2e", "-o", "jsonpath={.parameters.pathPattern}")

	// This Deployment is older than the hook's rule. Its controller updates it and its ReplicaSet.
	kubectl(t, "-n", apps, "scale", "deployment/default-values", "--replicas=2")
	kubectl(t, "-n", apps, "rollout", "status", "deployment/default-values", patience)
	if got := kubectl(t, "-n", apps, "get", "replicasets", "-o", "jsonpath={.items[*].metadata.labels.app}"); got != "default-values non-root root" {
		t.Errorf("want one ReplicaSet for each Deployment, got: %s", got)
	}
	kubectl(t, "-n", apps, "delete", "deployments", "--all")
}

func (c *cluster) mutations(t *testing.T) {
	for _, value := range []string{"applied", "edited"} {
		apply(t, stamp(value))
		kubectl(t, "wait", "--for=condition=Ready", "mutation/stamp", patience)
		testenv.Eventually(t, c.annotated("stamp", value))
	}
	kubectl(t, "delete", "mutation/stamp")
	testenv.Eventually(t, c.annotated("stamp", ""))

	_, err := try(strings.Replace(stamp("misspelt"), "annotations", "anotations", 1), "kubectl", "apply", "-f", "-")
	if err == nil || !strings.Contains(err.Error(), `did you mean "annotations"`) {
		t.Errorf("a misspelt rule: %v", err)
	}
}

func (c *cluster) missingNoWrite(action func(*testing.T)) func(*testing.T) {
	return func(t *testing.T) {
		testenv.Throughout(t, c.chartRuleApplies, func() { action(t) })
	}
}

func restart(t *testing.T) {
	kubectl(t, "-n", home, "rollout", "restart", "deployment/kubegraft")
	awaitRollout(t)
}

func (c *cluster) changeRules(t *testing.T) {
	testenv.Must(t, upgrade(values+"  added: {match: {kinds: [ConfigMap]}, steps: [{set: {metadata: {annotations: {added: later}}}}]}"))
	awaitRollout(t)
	testenv.Must(t, c.annotated("added", "later")())
}

func upgradeToBadRule(t *testing.T) {
	err := upgrade(values + "  bad: {match: {kinds: [ConfigMpa]}, steps: [{remove: [data]}]}")
	if err == nil || !strings.Contains(err.Error(), `unknown kind "ConfigMpa"`) {
		t.Errorf("the upgrade does not say what is wrong: %v", err)
	}
	testenv.Must(t, helm("", "rollback", "kubegraft", "--wait", patience))
	awaitRollout(t)
}

// rotateCA ends with the old CA withdrawn, and with new connections to prove the new one.
func (c *cluster) rotateCA(t *testing.T) {
	kubectl(t, "-n", home, "delete", "secret/kubegraft-ca")
	testenv.Eventually(t, func() error {
		time.Sleep(time.Second) // Each look costs the kubelet a log stream for every replica.
		return c.replicasUseCurrentCA(t.Context())
	})
	ca := kubectl(t, "-n", home, "get", "secret/kubegraft-ca", "-o", `jsonpath={.data.ca\.crt}`)
	// The condition shows when the API server has taken up this edit.
	kubectl(t, "patch", "mutatingwebhookconfiguration/kubegraft", "--type=json", "-p", `[
{"op": "replace", "path": "/webhooks/0/clientConfig/caBundle", "value": "`+ca+`"},
{"op": "add", "path": "/webhooks/0/matchConditions/-", "value": {"name": "own", "expression": "request.?name.orValue('') != 'skipped'"}}]`)
	awaitOutput(t, "", "-n", apps, "create", "configmap", "skipped", "--dry-run=server", "-o", "jsonpath={.metadata.annotations.chart}")
}

// replicasUseCurrentCA checks that each replica has logged the serial number of the CA
// in the Secret. It asks each by name, because a Pod of an earlier rollout may still come or go.
func (c *cluster) replicasUseCurrentCA(ctx context.Context) error {
	secret := &corev1.Secret{}
	if err := c.client.Get(ctx, client.ObjectKey{Namespace: home, Name: "kubegraft-ca"}, secret); err != nil {
		return err
	}
	authorities, err := cert.ParseCertsPEM(secret.Data["ca.crt"])
	if err != nil {
		return err
	}
	serial := authorities[0].SerialNumber.Text(16)

	replicas := &corev1.PodList{}
	if err := c.client.List(ctx, replicas, client.InNamespace(home)); err != nil {
		return err
	}
	if len(replicas.Items) != 2 {
		return fmt.Errorf("there are %d replicas, want 2", len(replicas.Items))
	}
	for _, replica := range replicas.Items {
		log, err := try("", "kubectl", "-n", home, "logs", replica.Name)
		if err != nil {
			return err
		}
		if !strings.Contains(log, serial) {
			return fmt.Errorf("%s has not moved to the new CA", replica.Name)
		}
	}
	return nil
}

func (c *cluster) outage(t *testing.T) {
	awaitOutput(t, "Fail", "get", "mutatingwebhookconfiguration/kubegraft", "-o", "jsonpath={.webhooks[0].failurePolicy}")
	kubectl(t, "-n", home, "scale", "deployment/kubegraft", "--replicas=0")
	awaitOutput(t, "", "-n", home, "get", "pods", "-o", "name")
	if _, err := try("", "kubectl", "-n", apps, "run", "probe", "--image=any", "--dry-run=server"); err == nil {
		t.Fatal("a Pod was admitted with no replica running")
	}
	kubectl(t, "-n", home, "scale", "deployment/kubegraft", "--replicas=2")
	awaitRollout(t)
	testenv.Eventually(t, c.chartRuleApplies)
}

func (c *cluster) uninstall(t *testing.T) {
	apply(t, stamp("kept"))
	testenv.Must(t, helm("", "uninstall", "kubegraft", "--wait", patience))
	awaitOutput(t, "", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations,clusterroles,clusterrolebindings",
		"-l", "app.kubernetes.io/name=kubegraft", "-o", "name")
	awaitOutput(t, "", "-n", home, "get", "all,secrets,leases", "-o", "name")
	testenv.Must(t, c.annotated("chart", "")())
	kubectl(t, "get", "mutation/stamp")
}

func (c *cluster) reinstall(t *testing.T) {
	testenv.Must(t, upgrade(values))
	testenv.Eventually(t, c.annotated("stamp", "kept"))

	// The emergency removal, and the way back.
	kubectl(t, "delete", "mutatingwebhookconfiguration", "kubegraft")
	testenv.Eventually(t, c.annotated("stamp", ""))
	testenv.Must(t, upgrade(values))
	testenv.Eventually(t, c.annotated("stamp", "kept"))
	testenv.Must(t, helm("", "uninstall", "kubegraft", "--wait", patience))
}

func (c *cluster) plainManifests(t *testing.T) {
	kubectl(t, "apply", "-f", "deploy/manifests")
	kubectl(t, "-n", home, "set", "image", "deployment/kubegraft", "kubegraft="+image)
	awaitRollout(t)
	c.awaitDefaultPreset(t)
	kubectl(t, "delete", "-f", "deploy/manifests/kubegraft.yaml", patience)
	kubectl(t, "get", "mutation/stamp")
}
