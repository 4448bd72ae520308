package history_test

import (
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// Any kind of apply merges the user's new fields with our stored ones, and the API
// server refuses each of these mixtures.
func TestDefaultsGiveWayToWhatTheUserAddsLater(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t,
			rule("proxy", "Workloads", `{target: Containers, default: {env: [{name: HTTP_PROXY, value: "http://proxy:3128"}, {name: NO_PROXY, value: .svc}]}}`),
			rule("probe", "Workloads", `{target: Containers, default: {readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}}}`),
			rule("requests", "Workloads",
				`{target: Containers, default: {resources: {requests: {cpu: 100m}}}}`,
				`{target: Containers, when: "!self.?resources.?limits.?memory.hasValue()", default: {resources: {requests: {memory: 128Mi}}}}`),
		)
		plain := n.workload(deployment, "image: nginx")
		wantDefaults := func() {
			t.Helper()
			stored := n.get(plain)
			wantApp(t, stored, "env.HTTP_PROXY", `{name: HTTP_PROXY, value: "http://proxy:3128"}`)
			wantApp(t, stored, "readinessProbe.tcpSocket", "{port: 80}")
			wantApp(t, stored, "resources", "{requests: {cpu: 100m, memory: 128Mi}}")
		}
		n.install(tool, plain)
		wantDefaults()

		n.send(tool, n.workload(deployment, `image: nginx,
  env: [{name: HTTP_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}],
  readinessProbe: {exec: {command: [/ready]}},
  resources: {limits: {memory: 64Mi}}`))
		stored := n.get(plain)
		wantApp(t, stored, "env", "[{name: HTTP_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}, {name: NO_PROXY, value: .svc}]")
		wantApp(t, stored, "readinessProbe", "{exec: {command: [/ready]}, periodSeconds: 10, timeoutSeconds: 1, successThreshold: 1, failureThreshold: 3}")
		wantApp(t, stored, "resources", "{limits: {memory: 64Mi}, requests: {cpu: 100m}}")

		n.send(tool, plain)
		wantDefaults()
	})
}

func TestAPresetLeavesTheHookThatTheUserAddsLater(t *testing.T) {
	server := testenv.Serve(t, "--preset", "resolv-conf-poststart")
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newBareNamespace(t)
		n.register(server.Endpoint)
		plain := n.workload(deployment, "image: nginx")
		n.install(tool, plain)
		wantApp(t, n.get(plain), "lifecycle.postStart.exec.command",
			`[/bin/sh, -c, "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf || true"]`)

		n.send(tool, n.workload(deployment, "image: nginx, lifecycle: {postStart: {httpGet: {path: /warm, port: 80}}}"))
		stored := n.get(plain)
		wantApp(t, stored, "lifecycle", "{postStart: {httpGet: {path: /warm, port: 80, scheme: HTTP}}}")
		wantNoRecord(t, templateOf(stored))
	})
}

// Helm 3 is left out. Its patch has only what differs from the stored object, so
// nothing in the request shows that the manifest has gained the value.
func TestAValueThatTheUserTakesIntoTheManifestStays(t *testing.T) {
	forEachTool(t, []tool{clientSideApply, serverSideApply, replace, helm4}, func(t *testing.T, tool tool) {
		n := newNamespace(t, team("shop"),
			rule("locale", "Workloads", "{target: Containers, default: {env: [{name: TZ, value: UTC}, {name: LANG, value: C}]}}"))
		n.install(tool, n.workload(deployment, "image: nginx"))

		manifest := n.workload(deployment, "image: nginx, env: [{name: TZ, value: UTC}]")
		manifest.SetLabels(map[string]string{"team": "shop"})
		n.send(tool, manifest)

		n.setRules()
		stored := n.restart(manifest)
		wantApp(t, stored, "env", "[{name: TZ, value: UTC}]")
		wantField(t, stored.Object, "metadata.labels.team", "shop")
	})
}

func TestAValueThatTheUserChangesStays(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, timeZone("UTC"), mirror("m1.example"))
	manifest := n.workload(deployment, "image: nginx")
	n.install(clientSideApply, manifest)

	n.kubectl("set", "env", "deployment/web", "TZ=CET")
	n.kubectl("set", "image", "deployment/web", "app=m1.example/own/nginx")

	n.setRules()
	stored := n.restart(manifest)
	wantApp(t, stored, "env", "[{name: TZ, value: CET}]")
	wantApp(t, stored, "image", "m1.example/own/nginx")
}
