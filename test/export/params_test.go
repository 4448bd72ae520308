package export_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// Get reads a looked-up object from the cluster.
func (*engines) Get(ctx context.Context, key engine.ObjectKey) ([]byte, error) {
	found := &object{}
	found.SetGroupVersionKind(key.Kind)
	if err := api.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, found); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return json.Marshal(found)
}

// paramsProbe shows which ConfigMaps the API server's policies can see in a namespace: it lists
// them in the data of a ConfigMap named params-probe. It stays for the whole run, because the API
// server stops watching ConfigMaps for good when the last policy that reads one is deleted.
const paramsProbe = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: params-probe}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [params-probe]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: '[JSONPatch{op: "add", path: "/data/" + params.metadata.name, value: params.metadata.uid}]'
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: params-probe}
spec:
  policyName: params-probe
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
`

func installParamsProbe(ctx context.Context) error {
	probes, err := policies.Decode(strings.NewReader(paramsProbe))
	if err != nil {
		return err
	}
	return probes[0].Create(ctx, api)
}

// awaitParams waits until policies see a ConfigMap with a UID, or with "" until they see none.
func awaitParams(t *testing.T, configMap *corev1.ConfigMap, uid string) {
	t.Helper()
	testenv.Must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		probe := &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: configMap.Namespace, Name: "params-probe"},
			Data:       map[string]string{"params-probe": ""},
		}
		return api.Create(ctx, probe, client.DryRunAll) == nil && probe.Data[configMap.Name] == uid, nil
	}))
}

// providing keeps apart the tests that have ConfigMaps, since two may give one name different data.
var providing sync.Mutex

// provide creates ConfigMaps and their namespaces. Policies see them until remove is called.
func provide(t *testing.T, configMaps ...*corev1.ConfigMap) (remove func()) {
	t.Helper()
	if len(configMaps) == 0 {
		return func() {}
	}
	providing.Lock()
	unlock := sync.OnceFunc(providing.Unlock)
	t.Cleanup(unlock)
	for _, configMap := range configMaps {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: configMap.Namespace}}
		testenv.Must(t, client.IgnoreAlreadyExists(api.Create(t.Context(), namespace)))
		testenv.Must(t, api.Create(t.Context(), configMap))
		awaitParams(t, configMap, string(configMap.UID))
	}
	return func() {
		for _, configMap := range configMaps {
			testenv.Must(t, api.Delete(t.Context(), configMap))
			awaitParams(t, configMap, "")
		}
		unlock()
	}
}

func settings(namespace string, data map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "settings"}, Data: data}
}

func TestConfigMapAsParams(t *testing.T) {
	const (
		required   = "variables: [{name: s, lookup: {kind: ConfigMap, name: settings}}], "
		optional   = "variables: [{name: s, lookup: {kind: ConfigMap, name: settings, optional: true}}], "
		shared     = "variables: [{name: s, lookup: {kind: ConfigMap, namespace: platform, name: settings}}, {name: team, expression: variables.s.data.team}], "
		setsTeam   = "steps: [{set: {metadata: {labels: {team: {$cel: variables.s.data.team}}}}}]"
		mayDefault = `steps: [{default: {metadata: {labels: {team: {$cel: "variables.s.?data.?team"}}}}}]`
		ifThere    = `match: {kinds: [Pod, Service], when: "variables.s != null"}, `
		onBoth     = "match: {kinds: [Pod, Service]}, "
	)
	objects := []string{
		withContainer(""),
		aPod("labels: {team: own}", "containers: [{name: app, image: app, env: [{name: TEAM, value: own}]}, {name: b, image: b}]"),
		manifest("v1", "Service", "", "spec: {clusterIP: None}"),
		manifest("storage.k8s.io/v1", "StorageClass", "", "provisioner: example.com/a"),
	}
	var scenarios []scenario
	for name, specs := range map[string][]string{
		"Warn":               {onBoth + required + setsTeam},
		"Warn and optional":  {onBoth + optional + mayDefault},
		"Deny with a test":   {"onError: Deny, " + ifThere + optional + setsTeam},
		"Deny with no value": {"onError: Deny, " + onBoth + optional + mayDefault},
		"a switch":           {`match: {kinds: [Pod], when: "variables.s.?data.?team.orValue('') == 'blue'"}, ` + optional + "steps: [{target: Containers, set: {tty: true}}]"},
		"a new item":         {"match: {kinds: [Workloads, Pod]}, " + required + "steps: [{target: Containers, default: {env: [{name: TEAM, value: {$cel: variables.s.data.team}}]}}]"},
		"another namespace":  {"match: {kinds: [Pod, StorageClass]}, " + shared + "steps: [{set: {metadata: {labels: {team: {$cel: variables.team}, seen: 'yes'}}}}]"},
		"beside other rules": {
			onBoth + required + setsTeam,
			onBoth + "steps: [{set: {metadata: {annotations: {plain: a}}}}]",
			onBoth + shared + "steps: [{set: {metadata: {annotations: {shared: {$cel: variables.team}}}}}]",
		},
	} {
		scenarios = append(scenarios, scenario{name, mutations(specs...), func(t *testing.T, p *pair) {
			namespace := newNamespace(t, nil)
			compare := func(configMaps ...*corev1.ConfigMap) {
				// The last one keeps other tests from providing those that must be absent.
				remove := provide(t, append(configMaps, settings("unread", nil))...)
				for _, text := range objects {
					p.compareLife(t, p.creators(), placed(t, testenv.Object(t, text), namespace))
				}
				remove()
			}
			compare(settings(namespace, map[string]string{"team": "blue"}), settings("platform", map[string]string{"team": "red"}))
			p.wantChanges(t)
			compare(settings(namespace, map[string]string{"team": "not a label"}), settings("platform", nil))
			compare(settings(namespace, nil))
			compare()
		}})
	}
	run(t, scenarios)
}

func TestMirrorHostFromAConfigMap(t *testing.T) {
	var scenarios []scenario
	for _, function := range []string{"mirror", "withRegistry"} {
		rules := mutations(onPods + `variables: [{name: s, lookup: {kind: ConfigMap, name: settings}}, {name: host, expression: variables.s.data.host}],
			steps: [{target: Containers, set: {image: {$cel: "images.` + function + `(self.image, variables.host)"}}}]`)
		scenarios = append(scenarios, scenario{function, rules, func(t *testing.T, p *pair) {
			namespace := newNamespace(t, nil)
			for _, host := range []string{
				"m.example", "m.example:5000/hub/", "localhost", "docker.io/team", "docker.io", "index.docker.io/team",
				"mirror", "", "m.example//", "https://m.example", "m.example/Hub",
			} {
				remove := provide(t, settings(namespace, map[string]string{"host": host}))
				for _, image := range []string{"nginx:1", "quay.io/app", "quay.io/team/app:2", "m.example/docker.io/library/nginx", "UPPER"} {
					o := testenv.Object(t, aPod("", "containers: [{name: app, imagePullPolicy: Always, image: '"+image+"'}]"))
					p.compare(t, "with the host "+host, placed(t, o, namespace))
				}
				remove()
			}
			if p.changed == 0 || p.failed == 0 {
				t.Errorf("comparisons: %+v; want some changed and some failed", p.tally)
			}
		}})
	}
	run(t, scenarios)
}
