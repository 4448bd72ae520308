package cluster

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func assign(t *testing.T, text string) (patch string, err error) {
	t.Helper()
	kind, object := kubeschema.PodKind, `{"apiVersion": "v1", "kind": "Pod", "metadata": {}, "spec": {"containers": [
		{"name": "app", "args": ["a"], "env": [{"name": "KEY", "valueFrom": {"secretKeyRef": {"key": "a"}}}]}, {"name": "proxy"}]}}`
	if strings.HasPrefix(text, "own.") {
		kind, object = kubeschema.GroupKind{Group: "example.com", Kind: "Widget"}, `{"apiVersion": "example.com/v1", "kind": "Widget", "own": {"version": "1.9", "parts": [{"id": 1}]}}`
	}
	stored, err := jsontree.Parse([]byte(object))
	if err != nil {
		t.Fatal(err)
	}
	assignment, err := ParseAssignment(text)
	if err != nil {
		return "", err
	}
	resource := Resource{GroupVersionKind: kind.WithVersion("v1")}
	change, err := ByAssignments(resource, Scale{}, []Assignment{assignment}, kubeschema.NewCatalog())(t.Context(), stored)
	return string(change.Patch), err
}

func TestAssignments(t *testing.T) {
	add := func(path, value string) string { return `{"op":"add","path":"` + path + `","value":` + value + `}` }
	replace := func(path, value string) string { return strings.Replace(add(path, value), "add", "replace", 1) }
	const app, atApp = "spec.containers[name=app]", "/spec/containers/0"
	for text, want := range map[string]string{
		`metadata.annotations["a.io/b"]=1.10`:    add("/metadata/annotations", `{"a.io/b":"1.10"}`),
		`metadata.annotations.a=x=y,z`:           add("/metadata/annotations", `{"a":"x=y,z"}`),
		`metadata.annotations.a=`:                add("/metadata/annotations", `{"a":""}`),
		`metadata.annotations.a=null`:            add("/metadata/annotations", `{"a":"null"}`),
		`metadata.annotations.a={"$cel": "1+1"}`: add("/metadata/annotations", `{"a":"{\"$cel\": \"1+1\"}"}`),
		`spec.securityContext.runAsNonRoot=true`: add("/spec/securityContext", `{"runAsNonRoot":true}`),
		`spec.securityContext.runAsUser=1000`:    add("/spec/securityContext", `{"runAsUser":1000}`),
		`spec.dnsConfig.searches[=a.io]=a.io`:    add("/spec/dnsConfig", `{"searches":["a.io"]}`),

		`spec.containers[*].tty=true`:                     add(atApp+"/tty", "true") + "," + add("/spec/containers/1/tty", "true"),
		app + `.resources.limits.cpu=0.5`:                 add(atApp+"/resources", `{"limits":{"cpu":"0.5"}}`),
		app + `.readinessProbe.tcpSocket.port=80`:         add(atApp+"/readinessProbe", `{"tcpSocket":{"port":80}}`),
		app + `.readinessProbe.tcpSocket.port=http`:       add(atApp+"/readinessProbe", `{"tcpSocket":{"port":"http"}}`),
		app + `.args=["-n", 1]`:                           replace(atApp+"/args", `["-n","1"]`),
		app + `.env[name=N].value=1`:                      add(atApp+"/env/1", `{"name":"N","value":"1"}`),
		app + `.ports[containerPort=80].name=http`:        add(atApp+"/ports", `[{"containerPort":80,"name":"http"}]`),
		app + `.env[name=KEY].value=a`:                    `{"op":"remove","path":"` + atApp + `/env/0/valueFrom"},` + add(atApp+"/env/0/value", `"a"`),
		`spec.volumes[name=a].secret.secretName=0644`:     add("/spec/volumes", `[{"name":"a","secret":{"secretName":"0644"}}]`),
		`spec.hostAliases[ip=10.0.0.1].hostnames[=a.b]=c`: add("/spec/hostAliases", `[{"ip":"10.0.0.1","hostnames":["c"]}]`),

		`own.version=1.10`:       replace("/own/version", `"1.10"`),
		`own.size=3`:             add("/own/size", `3`),
		`own.size="3"`:           add("/own/size", `"3"`),
		`own.a.$cel=1+1`:         add("/own/a", `{"$cel":"1+1"}`),
		`own.parts[id=1].on=yes`: add("/own/parts/0/on", `"yes"`),
	} {
		if got, err := assign(t, text); err != nil || got != "["+want+"]" {
			t.Errorf("%s: got %s, error %v; want [%s]", text, got, err, want)
		}
	}
}

func TestBadAssignments(t *testing.T) {
	for text, want := range map[string]string{
		`spec.hostname`:                                   "want PATH=VALUE",
		`metadata.labels.a.io/b=c`:                        `as in 'metadata.labels["a.io/b"]=c'`,
		`spec.containers[0].image=a`:                      "never by index",
		`spec.containers.image=a`:                         "want a list",
		`spec.containers[name=ap].image=a`:                "spec.containers[name=ap]: no item matches",
		`spec.container[name=app].image=a`:                `did you mean "containers"`,
		`spec.containers[name=app].imag=a`:                `spec.containers[name=app].imag: unknown field`,
		`spec.volumes[*].name=a`:                          "no item matches",
		`own.parts[id=2].on=true`:                         "no item matches",
		`spec.hostNetwork=yes`:                            `want a boolean, got "yes"`,
		`spec.priority=null`:                              "spec.priority: null is not a value; to delete a field, give --patch",
		`spec.priority=1.5`:                               "want an integer",
		`metadata.labels.a=b c`:                           "not a label value",
		`spec.containers[*].resources.limits.memory=1 GB`: "not a quantity",
	} {
		if got, err := assign(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, error %v; want an error with %q", text, got, err, want)
		}
	}
}
