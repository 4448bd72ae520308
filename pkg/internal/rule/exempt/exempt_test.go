package exempt_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

func objectWithMetadata(t *testing.T, metadata string) *jsontree.Node {
	t.Helper()
	data, err := yaml.YAMLToJSONStrict([]byte("metadata: " + metadata))
	if err != nil {
		t.Fatal(err)
	}
	object, err := jsontree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func selects(t *testing.T, selector *metav1.LabelSelector, set labels.Set) bool {
	t.Helper()
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Matches(set)
}

func TestReason(t *testing.T) {
	const (
		beingDeleted = "the object is being deleted"
		mirrorPod    = "the object is a mirror pod"
		noReason     = ""
	)
	cases := []struct {
		name     string
		kind     kubeschema.GroupKind
		metadata string
		want     string
	}{{
		name:     "an ordinary Pod",
		kind:     kubeschema.PodKind,
		metadata: `{annotations: {a: b}}`,
		want:     noReason,
	}, {
		name:     "any kind can be being deleted",
		kind:     kubeschema.GroupKind{Group: "example.com", Kind: "Widget"},
		metadata: `{deletionTimestamp: "2026-01-01T00:00:00Z"}`,
		want:     beingDeleted,
	}, {
		name:     "a null timestamp is none",
		kind:     kubeschema.PodKind,
		metadata: `{deletionTimestamp: null}`,
		want:     noReason,
	}, {
		name:     "a mirror pod",
		kind:     kubeschema.PodKind,
		metadata: `{annotations: {kubernetes.io/config.mirror: hash}}`,
		want:     mirrorPod,
	}, {
		name:     "a null annotation is there, since the API server reads it as an empty string",
		kind:     kubeschema.PodKind,
		metadata: `{annotations: {kubernetes.io/config.mirror: null}}`,
		want:     mirrorPod,
	}, {
		name:     "only a Pod can be a mirror pod",
		kind:     kubeschema.JobKind,
		metadata: `{annotations: {kubernetes.io/config.mirror: hash}}`,
		want:     noReason,
	}, {
		name:     "a custom kind named Pod cannot",
		kind:     kubeschema.GroupKind{Group: "example.com", Kind: "Pod"},
		metadata: `{annotations: {kubernetes.io/config.mirror: hash}}`,
		want:     noReason,
	}, {
		name:     "of two marks, deletion is given",
		kind:     kubeschema.PodKind,
		metadata: `{deletionTimestamp: "2026-01-01T00:00:00Z", annotations: {kubernetes.io/config.mirror: hash}}`,
		want:     beingDeleted,
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := exempt.Reason(c.kind, objectWithMetadata(t, c.metadata)); got != c.want {
				t.Errorf("got the reason %q, want %q", got, c.want)
			}
		})
	}
}

// The engine reads the label from an object, the commands from a namespace's
// labels, and the API server through the selectors. All must give one answer.
func TestOptingOut(t *testing.T) {
	cases := []struct {
		name        string
		optOutLabel string
		labels      string
		want        bool
	}{
		{name: "the label is true", optOutLabel: "a.io/ignore", labels: `{a.io/ignore: "true"}`, want: true},
		{name: "the label is false", optOutLabel: "a.io/ignore", labels: `{a.io/ignore: "false"}`, want: false},
		{name: "the label is empty", optOutLabel: "a.io/ignore", labels: `{a.io/ignore: ""}`, want: false},
		{name: "the label has a capital", optOutLabel: "a.io/ignore", labels: `{a.io/ignore: "True"}`, want: false},
		{name: "another label is true", optOutLabel: "a.io/ignore", labels: `{ignore: "true"}`, want: false},
		{name: "there are no labels", optOutLabel: "a.io/ignore", labels: `null`, want: false},
		{name: "no label is configured", optOutLabel: "", labels: `{"": "true", kubegraft.io/ignore: "true"}`, want: false},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			object := objectWithMetadata(t, "{labels: "+c.labels+"}")
			decoded := object.Get("metadata", "labels").Strings()
			exclusions := exempt.Exclusions{OptOutLabel: c.optOutLabel}

			if got := exempt.OptsOut(object, c.optOutLabel); got != c.want {
				t.Errorf("OptsOut is %t, want %t", got, c.want)
			}
			if got := exempt.LabelsOptOut(decoded, c.optOutLabel); got != c.want {
				t.Errorf("LabelsOptOut is %t, want %t", got, c.want)
			}
			if leftOut := !selects(t, exclusions.ObjectSelector(), decoded); leftOut != c.want {
				t.Errorf("ObjectSelector leaves the object out: %t, want %t", leftOut, c.want)
			}
			if leftOut := !selects(t, exclusions.NamespaceSelector(), decoded); leftOut != c.want {
				t.Errorf("NamespaceSelector leaves the namespace out: %t, want %t", leftOut, c.want)
			}
		})
	}
}

func TestExcludingNamespaces(t *testing.T) {
	cases := []struct {
		name      string
		excluded  []string
		namespace string
		want      bool
	}{
		{name: "kube-system is always excluded", namespace: "kube-system", want: true},
		{name: "also beside other names", excluded: []string{"shop"}, namespace: "kube-system", want: true},
		{name: "no other namespace of Kubernetes is", namespace: "kube-public", want: false},
		{name: "a namespace that is named", excluded: []string{"shop"}, namespace: "shop", want: true},
		{name: "a name is no prefix", excluded: []string{"shop"}, namespace: "shop-eu", want: false},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			exclusions := exempt.Exclusions{Namespaces: c.excluded}
			if got := exclusions.Excludes(c.namespace); got != c.want {
				t.Errorf("Excludes is %t, want %t", got, c.want)
			}
			namespaceLabels := labels.Set{corev1.LabelMetadataName: c.namespace}
			if leftOut := !selects(t, exclusions.NamespaceSelector(), namespaceLabels); leftOut != c.want {
				t.Errorf("NamespaceSelector leaves the namespace out: %t, want %t", leftOut, c.want)
			}
		})
	}
}

// The selector is written to the cluster, so the same names in another order must not change it.
func TestNamespaceSelectorHasEachNameOnceAndInOrder(t *testing.T) {
	exclusions := exempt.Exclusions{Namespaces: []string{"shop", "kube-system", "bank", "shop"}}

	got := exclusions.NamespaceSelector().MatchExpressions[0].Values
	if want := []string{"bank", "kube-system", "shop"}; !slices.Equal(got, want) {
		t.Errorf("got the names %q, want %q", got, want)
	}
}
