package knative

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	minScale      = "autoscaling.knative.dev/min-scale"
	maxScale      = "autoscaling.knative.dev/max-scale"
	olderMinScale = "autoscaling.knative.dev/minScale"
	olderMaxScale = "autoscaling.knative.dev/maxScale"

	creator      = "serving.knative.dev/creator"
	lastModifier = "serving.knative.dev/lastModifier"

	preset = "--preset=knative-autoscaling"
)

// service is a user's manifest of the Service hello. The zero value has only an image.
// Each field but revision and image is the inside of a map or a list, in YAML's flow style.
type service struct {
	revision, image string
	// labels are the Service's own, and annotations are its template's.
	labels, annotations string
	// container and spec are further fields of the one container, and of the template's spec.
	container, spec string
	traffic         string
}

func (s service) manifest() string {
	var templateMetadata []string
	if s.revision != "" {
		templateMetadata = append(templateMetadata, "name: "+s.revision)
	}
	if s.annotations != "" {
		templateMetadata = append(templateMetadata, "annotations: {"+s.annotations+"}")
	}
	var text strings.Builder
	line := func(format, value string) {
		if value != "" {
			fmt.Fprintf(&text, format+"\n", value)
		}
	}
	text.WriteString("apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata:\n  name: hello\n")
	line("  labels: {%s}", s.labels)
	text.WriteString("spec:\n  template:\n")
	line("    metadata: {%s}", strings.Join(templateMetadata, ", "))
	fmt.Fprintf(&text, "    spec: {containers: [{image: %q, %s}], %s}\n", cmp.Or(s.image, "hello:1"), s.container, s.spec)
	line("  traffic: [%s]", s.traffic)
	return text.String()
}

// space is a namespace of the test's own.
type space struct {
	t         *testing.T
	namespace string
	dir       string
	// reinvocation is the policy with which kubegraft is registered.
	reinvocation registrationv1.ReinvocationPolicyType
	unregister   func()
}

func newSpace(t *testing.T) *space {
	return &space{
		t:            t,
		namespace:    cluster.Namespace(t, nil),
		dir:          t.TempDir(),
		reinvocation: registrationv1.IfNeededReinvocationPolicy,
		unregister:   func() {},
	}
}

// use has a kubegraft server admit the namespace's writes, in place of any earlier one.
func (s *space) use(server *testenv.Server) {
	s.t.Helper()
	s.unregister()
	s.unregister = cluster.Register(s.t, server.Endpoint, testenv.InNamespace(s.namespace), func(webhook *registrationv1.MutatingWebhook) {
		webhook.Name = "kubegraft." + webhook.Name
		webhook.ReinvocationPolicy = &s.reinvocation
		webhook.Rules[0].APIGroups = []string{"serving.knative.dev"}
	})
}

// run runs kubectl, helm or kubegraft in the namespace, and returns all that it prints.
func (s *space) run(program string, args ...string) (string, error) {
	cmd := exec.CommandContext(s.t.Context(), program, append(args, "--kubeconfig", cluster.Kubeconfig, "-n", s.namespace)...)
	cmd.Env = append(os.Environ(), "HELM_CACHE_HOME="+s.dir, "HELM_CONFIG_HOME="+s.dir, "HELM_DATA_HOME="+s.dir)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, out)
	}
	return string(out), err
}

func (s *space) create(manifest string) {
	s.t.Helper()
	object := testenv.Object(s.t, manifest)
	object.SetNamespace(s.namespace)
	testenv.Must(s.t, cluster.Client.Create(s.t.Context(), object))
}

func (s *space) get() (*unstructured.Unstructured, error) {
	object := testenv.Object(s.t, service{}.manifest())
	return object, cluster.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "hello"}, object)
}

func (s *space) stored() *unstructured.Unstructured {
	s.t.Helper()
	object, err := s.get()
	testenv.Must(s.t, err)
	return object
}

// field returns the value at a path with dots, or nil. A path passes into the first item of a list.
func field(object *unstructured.Unstructured, path string) any {
	var value any = object.Object
	for key := range strings.SplitSeq(path, ".") {
		if items, isList := value.([]any); isList {
			value = items[0]
		}
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// wantField takes the value as YAML.
func (s *space) wantField(path, want string) {
	s.t.Helper()
	wanted := testenv.Object(s.t, "{kind: Value, value: "+want+"}").Object["value"]
	if diff := gocmp.Diff(wanted, field(s.stored(), path)); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// wantAnnotations compares the template's annotations, but for the record, with the inside of a YAML map.
func (s *space) wantAnnotations(want string) {
	s.t.Helper()
	wanted, got := map[string]string{}, map[string]string{}
	testenv.Must(s.t, yaml.Unmarshal([]byte("{"+want+"}"), &wanted))
	maps.Copy(got, s.annotations())
	delete(got, v1alpha1.EditsAnnotation)
	if diff := gocmp.Diff(wanted, got); diff != "" {
		s.t.Errorf("the template's annotations (-want +got):\n%s", diff)
	}
}

func (s *space) annotations() map[string]string {
	s.t.Helper()
	annotations, _, err := unstructured.NestedStringMap(s.stored().Object, "spec", "template", "metadata", "annotations")
	testenv.Must(s.t, err)
	return annotations
}

// wantNoRevision requires that a write leaves the stored template exactly as it is.
func (s *space) wantNoRevision(write func()) {
	s.t.Helper()
	before := field(s.stored(), "spec.template")
	write()
	if diff := gocmp.Diff(before, field(s.stored(), "spec.template")); diff != "" {
		s.t.Errorf("the template has changed (-before +after):\n%s", diff)
	}
}

// bounds returns the two scale annotations, in the form that service and wantAnnotations take.
func bounds(minimum, maximum int) string {
	return bound(minScale, minimum) + ", " + bound(maxScale, maximum)
}

func bound(key string, pods int) string { return fmt.Sprintf(`%s: "%d"`, key, pods) }
