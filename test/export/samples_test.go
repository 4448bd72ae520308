package export_test

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	testenv.Must(t, err)
	return string(text)
}

func createClasses(t *testing.T) {
	t.Helper()
	for _, class := range []string{
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -10}",
		"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc}",
		"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata, overhead: {podFixed: {memory: 160Mi}}}",
	} {
		testenv.Must(t, client.IgnoreAlreadyExists(api.Create(t.Context(), testenv.Object(t, class))))
	}
}

func TestSamples(t *testing.T) {
	createClasses(t)
	cookbook := readFile(t, testenv.Path("docs/cookbook.md"))
	var scenarios []scenario
	for _, sample := range testenv.Samples(t) {
		// test/docs checks that the others are refused.
		row := "/" + sample.Name + "/rule.yaml) | "
		if strings.Contains(cookbook, row+"yes |") || strings.Contains(cookbook, row+"without `Ephemeral` |") {
			scenarios = append(scenarios, scenario{sample.Name, sample.RuleWithoutEphemeral(t), func(t *testing.T, p *pair) { compareSample(t, p, sample) }})
		}
	}
	if len(scenarios) < 42 {
		t.Errorf("only %d samples export", len(scenarios))
	}
	run(t, scenarios)
}

func compareSample(t *testing.T, p *pair, sample testenv.Sample) {
	for _, c := range sample.Cases {
		if c.Subresource() != "" {
			continue
		}
		var labels map[string]string
		if c.Namespace != nil {
			labels = c.Namespace.GetLabels()
			delete(labels, "pod-security.kubernetes.io/enforce") // It would refuse the older objects.
		}
		namespace := newNamespace(t, labels)
		if c.Input.GetKind() == "ServiceAccount" {
			namespace = cluster.Namespace(t, labels) // It has no default account yet.
		}
		removeConfigMaps := provide(t, configMapsOf(t, c, namespace)...)
		input := placed(t, c.Input, namespace)
		if made := podOf(t, input); made != nil {
			p.compareLife(t, p.creators(), made)
		}
		if c.Old == nil {
			p.compareLife(t, p.creators(), input)
		} else {
			p.compareLife(t, p.creators(), placed(t, c.Old, namespace), input)
		}
		removeConfigMaps()
	}
	p.wantChanges(t)
}

// configMapsOf returns those among a case's looked-up objects, since a policy can read no others.
// One in the namespace of the input is also put in the namespace that the test uses for that.
func configMapsOf(t *testing.T, c testenv.Case, namespace string) (configMaps []*corev1.ConfigMap) {
	t.Helper()
	for _, o := range c.Objects {
		if o.GetKind() != "ConfigMap" {
			continue
		}
		configMap := &corev1.ConfigMap{}
		testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, configMap))
		configMaps = append(configMaps, configMap.DeepCopy())
		if configMap.Namespace == c.Input.GetNamespace() {
			configMap.Namespace = namespace
			configMaps = append(configMaps, configMap)
		}
	}
	return configMaps
}

func TestPresets(t *testing.T) {
	const spec = `containers: [{name: app, image: app}, {name: locked, image: app, securityContext: {runAsUser: 1}}]`
	namespace := newNamespace(t, nil)
	var objects []*object
	for _, kind := range podKinds {
		objects = append(objects, kind.object(t, namespace, "", spec))
	}
	objects = append(objects, podKind{"batch/v1", "Job", "template: %s"}.object(t, namespace, "", spec))
	objects = append(objects, testenv.Object(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs},
  provisioner: k8s-sigs.io/nfs-subdir-external-provisioner}`))

	compare := func(t *testing.T, p *pair) {
		for _, o := range objects {
			p.compareLife(t, p.creators(), o)
		}
		p.wantChanges(t)
	}
	scenarios := []scenario{{"together", "", compare}}
	for _, name := range []string{"dns-single-request-reopen", "nfs-path-pattern", "resolv-conf-poststart", "run-as-non-root"} {
		rules := readFile(t, testenv.Path("config/presets/"+name+".yaml"))
		scenarios[0].rules += "---\n" + rules
		scenarios = append(scenarios, scenario{name, rules, compare})
	}
	run(t, scenarios)
}
