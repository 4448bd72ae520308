package knative

import (
	"testing"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	container = "spec.template.spec.containers."

	// knativesProbe is what a container with no readiness probe gets.
	knativesProbe = "{successThreshold: 1, tcpSocket: {port: 0}}"
)

// serveWithoutPreset starts a server that has no rule for Knative's kinds.
func serveWithoutPreset(t *testing.T) *testenv.Server {
	return testenv.Serve(t, "--preset=nfs-path-pattern")
}

func TestNewServiceAndNewImage(t *testing.T) {
	server := testenv.Serve(t, preset)
	eachWay(t, func(u user) {
		u.use(server)
		u.send(service{})
		u.wantAnnotations(bounds(1, 10))
		u.wantField(container+"name", "user-container")
		u.wantSteady(service{})

		u.send(service{image: "hello:2"})
		u.wantField(container+"image", "hello:2")
		u.wantAnnotations(bounds(1, 10))
		u.wantSteady(service{image: "hello:2"})
	})
}

func TestUsersLaterBoundsWin(t *testing.T) {
	server := testenv.Serve(t, preset)
	for name, test := range map[string]struct{ own, want string }{
		"min-scale": {own: bound(minScale, 20), want: bound(minScale, 20)},
		"minScale":  {own: bound(olderMinScale, 0), want: bound(olderMinScale, 0) + ", " + bound(maxScale, 10)},
		"maxScale":  {own: bound(olderMaxScale, 50), want: bound(minScale, 1) + ", " + bound(olderMaxScale, 50)},
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(u user) {
				u.use(server)
				const team = "team: shop"
				u.send(service{annotations: team})

				own := service{annotations: team + ", " + test.own}
				u.send(own)
				u.wantAnnotations(team + ", " + test.want)
				u.wantSteady(own)

				u.send(service{annotations: team})
				u.wantAnnotations(team + ", " + bounds(1, 10))
			})
		})
	}
}

func TestUsersFirstAnnotationIsAHighMinimum(t *testing.T) {
	server := testenv.Serve(t, preset)
	eachWay(t, func(u user) {
		u.use(server)
		u.send(service{})
		u.send(service{annotations: bound(minScale, 20)})
		u.wantAnnotations(bound(minScale, 20))
		u.send(service{})
		u.wantAnnotations(bounds(1, 10))
	})
}

// A template that lacks one of the user's own values has changed, even where Knative has a default for it.
func TestRemovingTheUsersOwnValueIsAChange(t *testing.T) {
	server := testenv.Serve(t, preset)
	for name, test := range map[string]struct {
		before     service
		path, want string
	}{
		"variable": {service{container: "env: [{name: MODE, value: fast}]"}, container + "env", "null"},
		"probe":    {service{container: "readinessProbe: {httpGet: {path: /ready}}"}, container + "readinessProbe", knativesProbe},
		"name":     {service{container: "name: app"}, container + "name", "user-container"},
		"limit":    {service{container: "resources: {limits: {memory: 64Mi}}"}, container + "resources", "{}"},
		"seccomp":  {service{container: "securityContext: {seccompProfile: {type: RuntimeDefault}}"}, container + "securityContext", "null"},
		"timeout":  {service{spec: "timeoutSeconds: 30"}, "spec.template.spec.timeoutSeconds", "300"},
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(u user) {
				u.use(server)
				u.send(test.before)
				u.send(service{})
				u.wantField(test.path, test.want)
				u.wantAnnotations(bounds(1, 10))
			})
		})
	}
}

func TestPresetSwitchedOnAndOff(t *testing.T) {
	on, off := testenv.Serve(t, preset), serveWithoutPreset(t)
	for name, fields := range map[string]string{
		"only an image": "",
		"a probe and a port": `ports: [{containerPort: 8080}], readinessProbe: {httpGet: {path: /ready}, periodSeconds: 5},
		  env: [{name: MODE, value: fast}]`,
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(u user) {
				manifest := service{container: fields}
				u.send(manifest)

				u.use(on)
				u.wantSteady(manifest)
				manifest.labels = "team: shop"
				u.wantNoRevision(func() { u.send(manifest) })
				manifest.image = "hello:2"
				u.send(manifest)
				u.wantAnnotations(bounds(1, 10))

				u.use(off)
				u.wantSteady(manifest)
				manifest.image = "hello:3"
				u.send(manifest)
				u.wantAnnotations("")
				if record, found := u.annotations()[v1alpha1.EditsAnnotation]; found {
					u.t.Errorf("the record is still there: %s", record)
				}
			})
		})
	}
}

// Knative stores a template as its Go types encode it, which is not always as the manifest has it.
func TestPresetSwitchedOnOverValuesThatKnativeRewrites(t *testing.T) {
	server := testenv.Serve(t, preset)
	for name, fields := range map[string]string{
		"quantities":  "resources: {requests: {cpu: 1, memory: 1024Mi}}",
		"zero values": `env: [{name: MODE, value: ""}], args: [], readinessProbe: {httpGet: {path: /ready}, initialDelaySeconds: 0}`,
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(u user) {
				u.send(service{container: fields})
				u.use(server)
				u.wantSteady(service{container: fields})
			})
		})
	}
}

// Knative makes a new revision here whatever kubegraft does, but the user has changed nothing.
func TestReplaceThatLosesServiceLinksGetsNoBounds(t *testing.T) {
	s := newSpace(t)
	s.create(service{}.manifest())
	s.use(testenv.Serve(t, preset))
	object := s.stored()
	object.Object["spec"] = testenv.Object(t, service{}.manifest()).Object["spec"]
	testenv.Must(t, cluster.Client.Update(t.Context(), object))
	s.wantField(serviceLinks, "null")
	s.wantAnnotations("")
}

func TestTrafficOnlyChanges(t *testing.T) {
	on, off := testenv.Serve(t, preset), serveWithoutPreset(t)
	eachWay(t, func(u user) {
		split := func(manifest service, traffic, wantPercent string) {
			u.t.Helper()
			manifest.traffic = traffic
			u.wantNoRevision(func() { u.send(manifest) })
			u.wantField("spec.traffic.percent", wantPercent)
		}
		u.send(service{})
		u.use(on)
		split(service{}, "{revisionName: hello-00001, percent: 100}", "100")

		newer := service{image: "hello:2", traffic: "{revisionName: hello-00001, percent: 100}"}
		u.send(newer)
		u.wantAnnotations(bounds(1, 10))
		split(newer, "{revisionName: hello-00001, percent: 90}, {latestRevision: true, percent: 10}", "90")
		u.use(off)
		split(newer, "{revisionName: hello-00001, percent: 50}, {latestRevision: true, percent: 50}", "50")
	})
}

// Knative gives no defaults to a template that keeps its name, and then refuses it for lacking
// them. So, with or without kubegraft, a manifest that is sent twice has to state them.
func named(revision string) service {
	return service{
		revision:  revision,
		container: "name: user-container, readinessProbe: " + knativesProbe,
		spec:      "containerConcurrency: 0, timeoutSeconds: 300",
	}
}

func TestNamedRevisions(t *testing.T) {
	on, off := testenv.Serve(t, preset), serveWithoutPreset(t)
	eachWay(t, func(u user) {
		u.send(named("hello-v1"))
		u.wantSteady(named("hello-v1"))

		u.use(on)
		u.wantSteady(named("hello-v1"))
		second := named("hello-v2")
		u.send(second)
		u.wantAnnotations(bounds(1, 10))
		u.wantSteady(second)

		second.traffic = "{revisionName: hello-v1, percent: 50}, {revisionName: hello-v2, percent: 50}"
		u.wantNoRevision(func() { u.send(second) })

		u.use(off)
		u.wantSteady(second)
		u.send(named("hello-v3"))
		u.wantAnnotations("")
	})
}
