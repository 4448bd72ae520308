package export_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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

var workloads = regexp.MustCompile(`kinds: \[Workloads.*\]`)

func TestSamples(t *testing.T) {
	createClasses(t)
	cookbook := readFile(t, testenv.Path("docs/cookbook.md"))
	if tasks := strings.Count(cookbook, "| yes |"); tasks < 50 {
		t.Errorf("only %d of the cookbook's tasks export", tasks)
	}
	var scenarios []scenario
	for _, sample := range testenv.Samples(t) {
		rules := readFile(t, sample.RuleFile)
		if !strings.Contains(cookbook, "/"+sample.Name+"/rule.yaml) | yes |") {
			continue // test/docs checks that it is refused.
		}
		// Policies for kinds that no case has would only cost time.
		var kinds []string
		for _, c := range sample.Cases {
			kinds = append(kinds, c.Input.GetKind())
		}
		rules = workloads.ReplaceAllString(rules, "kinds: ["+strings.Join(kinds, ", ")+"]")
		scenarios = append(scenarios, scenario{sample.Name, rules, func(t *testing.T, p *pair) { compareSample(t, p, sample) }})
	}
	run(t, scenarios)
}

func compareSample(t *testing.T, p *pair, sample testenv.Sample) {
	for _, c := range sample.Cases {
		var labels map[string]string
		if c.Namespace != nil {
			labels = c.Namespace.GetLabels()
			delete(labels, "pod-security.kubernetes.io/enforce") // It would refuse the older objects.
		}
		namespace := cluster.Namespace(t, labels)
		if input := placed(t, c.Input, namespace); c.Old == nil {
			p.compareLife(t, p.creators(), input)
		} else {
			p.compareLife(t, p.creators(), placed(t, c.Old, namespace), input)
		}
	}
	p.wantChanges(t)
}

func TestPresets(t *testing.T) {
	const spec = `containers: [{name: app, image: app}, {name: locked, image: app, securityContext: {runAsUser: 1}}]`
	namespace := cluster.Namespace(t, nil)
	var objects []*object
	for _, kind := range podKinds {
		objects = append(objects, kind.object(t, namespace, "", spec))
	}
	for _, metadata := range []string{"", "annotations: null", "annotations: {autoscaling.knative.dev/minScale: '20'}"} {
		objects = append(objects, knative.object(t, namespace, metadata, spec))
	}
	objects = append(objects, podKind{"batch/v1", "Job", "template: %s"}.object(t, namespace, "", spec))
	objects = append(objects, testenv.Object(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs},
  provisioner: k8s-sigs.io/nfs-subdir-external-provisioner}`))

	files, err := filepath.Glob(testenv.Path("config/presets/*.yaml"))
	testenv.Must(t, err)
	compare := func(t *testing.T, p *pair) {
		for _, o := range objects {
			p.compareLife(t, p.creators(), o)
		}
		p.wantChanges(t)
	}
	scenarios := []scenario{{"together", "", compare}}
	for _, file := range files {
		scenarios[0].rules += "---\n" + readFile(t, file)
		scenarios = append(scenarios, scenario{filepath.Base(file), readFile(t, file), compare})
	}
	run(t, scenarios)
}
