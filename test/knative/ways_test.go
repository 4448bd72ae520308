package knative

import (
	"path/filepath"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A way is how a user sends their manifest, be it for the first time or again.
type way struct {
	name string
	send func(s *space, manifest string) error
	// diff has the arguments of the kubectl diff that foretells send, if there is one.
	diff []string
}

var ways = []way{
	{name: "client-side apply", send: kubectlWith("apply"), diff: []string{"diff"}},
	{name: "server-side apply", send: kubectlWith("apply", "--server-side"), diff: []string{"diff", "--server-side"}},
	{name: "replace", send: replace},
	{name: "helm 4", send: upgradeWith("helm")},
	{name: "helm 3", send: upgradeWith("helm3")},
}

func kubectlWith(args ...string) func(*space, string) error {
	return func(s *space, manifest string) error {
		file := testenv.WriteFile(s.t, filepath.Join(s.dir, "service.yaml"), manifest)
		_, err := s.run(testenv.Tool(s.t, "kubectl"), append([]string{"-f", file}, args...)...)
		return err
	}
}

const serviceLinks = "spec.template.spec.enableServiceLinks"

func replace(s *space, manifest string) error {
	stored, err := s.get()
	if apierrors.IsNotFound(err) {
		return kubectlWith("create")(s, manifest)
	}
	if err != nil {
		return err
	}
	// With or without kubegraft, Knative refuses a replacement that lacks these two.
	object := testenv.Object(s.t, manifest)
	object.SetAnnotations(map[string]string{creator: stored.GetAnnotations()[creator], lastModifier: stored.GetAnnotations()[lastModifier]})
	// It also fills this in only on create, so a replacement that lacks it is a new revision.
	if links := field(stored, serviceLinks); links != nil {
		testenv.Must(s.t, unstructured.SetNestedField(object.Object, links, strings.Split(serviceLinks, ".")...))
	}
	text, err := yaml.Marshal(object)
	if err != nil {
		return err
	}
	return kubectlWith("replace")(s, string(text))
}

func upgradeWith(helm string) func(*space, string) error {
	return func(s *space, manifest string) error {
		chart := filepath.Join(s.dir, "chart")
		testenv.WriteFile(s.t, filepath.Join(chart, "Chart.yaml"), "{apiVersion: v2, name: hello, version: 1.0.0}")
		testenv.WriteFile(s.t, filepath.Join(chart, "templates", "service.yaml"), manifest)
		_, err := s.run(testenv.Tool(s.t, helm), "upgrade", "--install", "hello", chart)
		return err
	}
}

// user keeps one Service up to date, always in the same way.
type user struct {
	*space
	way way
}

// eachWay runs a test for each way, with kubegraft called again after Knative's webhook and without.
func eachWay(t *testing.T, test func(u user)) {
	policies := map[string]registrationv1.ReinvocationPolicyType{
		"reinvoked":   registrationv1.IfNeededReinvocationPolicy,
		"called once": registrationv1.NeverReinvocationPolicy,
	}
	for _, way := range ways {
		for name, policy := range policies {
			t.Run(way.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := newSpace(t)
				s.reinvocation = policy
				test(user{s, way})
			})
		}
	}
}

func (u user) send(manifest service) {
	u.t.Helper()
	testenv.Must(u.t, u.way.send(u.space, manifest.manifest()))
}

// wantSteady requires that sending the manifest again changes nothing, and that kubectl diff says so beforehand.
func (u user) wantSteady(manifest service) {
	u.t.Helper()
	if u.way.diff != nil {
		if err := kubectlWith(u.way.diff...)(u.space, manifest.manifest()); err != nil {
			u.t.Error(err)
		}
	}
	before := u.stored().GetGeneration()
	u.wantNoRevision(func() { u.send(manifest) })
	if after := u.stored().GetGeneration(); after != before {
		u.t.Errorf("the generation went from %d to %d", before, after)
	}
}
