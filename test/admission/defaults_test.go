package admission_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// The API server fills in or rounds what each first rule writes, so the stored
// template is not quite that rule's output. If kubegraft did not know as much, it
// would take the same manifest for a new one, and let the second rule restart it.
func TestReplacingIsNoRolloutWhereTheAPIServerCompletesARulesEdit(t *testing.T) {
	const match = "\nmatch: {kinds: [Deployment]}\nsteps:\n- "
	tests := []struct{ name, step, path, stored string }{
		{
			"a volume with no source", "{target: Pod, default: {spec: {volumes: [{name: scratch}]}}}",
			"volumes", "[{name: scratch, emptyDir: {}}]",
		},
		{
			"a volume with defaults of its own", "{target: Pod, default: {spec: {volumes: [{name: disk, rbd: {image: a, monitors: [a]}}]}}}",
			"volumes", "[{name: disk, rbd: {image: a, monitors: [a], keyring: /etc/ceph/keyring, pool: rbd, user: admin}}]",
		},
		{
			"a required field that is left out", "{target: Pod, default: {spec: {securityContext: {sysctls: [{name: kernel.msgmax}]}}}}",
			"securityContext", `{sysctls: [{name: kernel.msgmax, value: ""}]}`,
		},
		{
			"less than a thousandth of a CPU", "{target: Containers, default: {resources: {requests: {cpu: 100u}}}}",
			"containers", `[{name: app, image: nginx, imagePullPolicy: Always, resources: {requests: {cpu: 1m}},
              terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}]`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wantNoRolloutFromASecondRule(t, cluster, newNamespace(t), match+test.step, test.path, test.stored)
		})
	}

	t.Run("an image volume", func(t *testing.T) {
		withImageVolumes := testenv.StartCluster(t, testenv.Options{
			Kubernetes:     testenv.NewestKubernetes,
			APIServerFlags: map[string]string{"feature-gates": "ImageVolume=true"},
		})
		const step = "{target: Pod, default: {spec: {volumes: [{name: model, image: {reference: 'model:1'}}]}}}"
		const stored = "[{name: model, image: {reference: 'model:1', pullPolicy: IfNotPresent}}]"
		wantNoRolloutFromASecondRule(t, withImageVolumes, "default", match+step, "volumes", stored)
	})
}

// wantNoRolloutFromASecondRule creates a Deployment under one rule, and replaces
// it once a preset has joined that rule. path is a field of the pod's spec.
func wantNoRolloutFromASecondRule(t *testing.T, in *testenv.Cluster, namespace, firstRule, path, want string) {
	t.Helper()
	rules := ruleFile(t, firstRule)
	manifest := deployment.manifest(t, namespace, oneContainer)

	unregister := in.Register(t, testenv.Serve(t, "--rules", rules).Endpoint)
	stored := manifest.DeepCopy()
	testenv.Must(t, in.Client.Create(t.Context(), stored))
	wantField(t, stored, deployment.podSpec+"."+path, want)
	unregister()

	in.Register(t, testenv.Serve(t, "--rules", rules, "--preset", "dns-single-request-reopen").Endpoint)
	wantReplaceChangesNothing(t, in.Client, manifest, stored)
}
