package importing_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var (
	surveyedPath = flag.String("policies", "testdata/survey", "the file or directory of Kyverno policies for TestSurvey")
	surveyedList = flag.String("only", "", "a file that names the policies to take from that directory, one a line")
)

// anyDifference is for policies that have no case to name theirs. The rules must still tell of each in a comment.
var anyDifference = differences{
	eachItemAlone:         {"containers", "initContainers", "volumes"},
	keepsItems:            {"tolerations", "envFrom", "options", "searches", "nameservers", "add", "drop", "sysctls", "supplementalGroups", "imagePullSecrets", "readinessGates", "finalizers", "rules", "tls"},
	noDuplicates:          {"tolerations", "env", "envFrom", "args", "options", "searches", "add", "drop", "imagePullSecrets", "finalizers", "nodeSelectorTerms", "matchExpressions", "subjects", "hosts"},
	oneDockerHub:          nil,
	noRootThatCannotStart: nil,
	keepsOrder:            {"containers", "initContainers", "env", "volumes", "volumeMounts", "ports", "imagePullSecrets", "hostAliases", "topologySpreadConstraints", "finalizers"},
}

// TestSurvey compares policies that are kept elsewhere, and prints a line for each. Beside the random objects, each
// gets the valid ones in and below its own directory. A refusal is counted, and only a wrong result fails the test.
//
//	go test ./test/importing -count=1 -v -run TestSurvey -policies=/path/to/policies
func TestSurvey(t *testing.T) {
	files := surveyedFiles(t)
	lines, ratios := make([]string, len(files)), make([]float64, len(files))
	t.Run("policies", func(t *testing.T) {
		for i, file := range files {
			name := strings.TrimPrefix(file, filepath.Clean(*surveyedPath)+"/")
			lines[i] = "ERROR     " + name
			t.Run(filepath.Base(name), func(t *testing.T) {
				t.Parallel()
				lines[i], ratios[i] = survey(t, name, file)
			})
		}
	})
	ratios = slices.DeleteFunc(ratios, func(ratio float64) bool { return ratio == 0 })
	if len(ratios) == 0 {
		t.Fatalf("none of %d policies is converted:\n%s", len(files), strings.Join(lines, "\n"))
	}
	slices.Sort(ratios)
	fmt.Printf("%s\n%d of %d converted; the median has %.2f lines for each line of its source\n", strings.Join(lines, "\n"), len(ratios), len(files), ratios[len(ratios)/2])
}

// survey returns a policy's summary, and the length of its rules as a share of its own. That is 0 for a refusal.
func survey(t *testing.T, name, file string) (summary string, ratio float64) {
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	policy := string(text)
	in := randomInputs(t, policy)
	in.addObjectsBelow(t, filepath.Dir(file))
	in.addNamespaces(hintsFrom(parseObjects(t, policy)))
	allowed := maps.Clone(anyDifference)
	if !strings.Contains(policy, "patchStrategicMerge") {
		allowed = differences{noDuplicates: anyDifference[noDuplicates], oneDockerHub: nil, noRootThatCannotStart: nil}
	}
	c := compareWithKyverno(t, policy, in, allowed)
	if c.refusal != "" {
		return fmt.Sprintf("refused   %s\n%s", name, excerpt(c.refusal, 2)), 0
	}
	printed, source := nonBlankLines(c.rules), nonBlankLines(policy)
	summary = fmt.Sprintf("%s: %d lines for %d; %s", name, printed, source, c.counts(len(in.objects)))
	ratio = float64(printed) / float64(source)
	switch {
	case len(c.mismatches) > 0:
		t.Fail()
		example, _, _ := strings.Cut(c.mismatches[0], "\nsent: ")
		return "DIFFERS   " + summary + "\n" + excerpt(example, 3), ratio
	case t.Failed():
		return "LINT      " + summary, ratio
	case c.changed == 0:
		return "untested  " + summary, ratio
	default:
		return "agrees    " + summary, ratio
	}
}

func (c *comparison) counts(objects int) string {
	counts := []string{fmt.Sprintf("%d objects, %d changed, %d differing", objects, c.changed, len(c.mismatches))}
	if c.kyvernoFailed > 0 {
		counts = append(counts, fmt.Sprintf("%d errors in Kyverno", c.kyvernoFailed))
	}
	if c.kyvernoInvalid > 0 {
		counts = append(counts, fmt.Sprintf("%d invalid from Kyverno", c.kyvernoInvalid))
	}
	for _, d := range slices.Sorted(maps.Keys(c.shown)) {
		counts = append(counts, fmt.Sprintf("%d %s", c.shown[d], d))
	}
	return strings.Join(counts, ", ")
}

func excerpt(text string, most int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	lines = lines[:min(most, len(lines))]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("            %.500s", line)
	}
	return strings.Join(lines, "\n")
}

func nonBlankLines(text string) int {
	return len(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" }))
}

var mutatingClusterPolicy = regexp.MustCompile(`(?ms)^kind: *(Cluster)?Policy\b.*^[ -]+mutate:`)

func surveyedFiles(t *testing.T) []string {
	t.Helper()
	if *surveyedList != "" {
		list, err := os.ReadFile(*surveyedList)
		testenv.Must(t, err)
		files := strings.Fields(string(list))
		for i, file := range files {
			files[i] = filepath.Join(*surveyedPath, file)
		}
		return files
	}
	texts := yamlFilesBelow(t, *surveyedPath)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), func(file string) bool {
		hidden := strings.Contains(strings.TrimPrefix(file, filepath.Clean(*surveyedPath)), "/.")
		return hidden || !mutatingClusterPolicy.MatchString(texts[file])
	})
}

func yamlFilesBelow(t *testing.T, root string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	testenv.Must(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(file)) {
			return err
		}
		text, err := os.ReadFile(file)
		texts[file] = string(text)
		return err
	}))
	return texts
}

// addObjectsBelow adds a policy's own test resources. It passes over the files that are not plain YAML.
func (in *inputs) addObjectsBelow(t *testing.T, dir string) {
	t.Helper()
	texts := yamlFilesBelow(t, dir)
	var own []object
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		objects, _ := decodeObjects(texts[file])
		own = append(own, slices.DeleteFunc(objects, func(o object) bool { return !prepareResource(t, o) })...)
	}
	for _, o := range own {
		isSame := func(other object) bool { return objectID(other) == objectID(o) }
		if accessors(o).GetKind() == "Namespace" {
			in.namespaces = append(slices.DeleteFunc(in.namespaces, isSame), o)
		}
		// The policy may ask for this very name, so the object that had it gives way.
		if i := slices.IndexFunc(in.objects, isSame); i >= 0 {
			in.objects[i]["metadata"] = joined(in.objects[i]["metadata"].(object), object{"name": fmt.Sprint(accessors(o).GetName(), "-", i)})
		}
		in.objects = append(in.objects, joined(o))
	}
}

// prepareResource gives an object its namespace. It is false for what is no input, such as a policy or a test's assertion.
func prepareResource(t *testing.T, o object) bool {
	t.Helper()
	u := accessors(o)
	if u.GetKind() == "" || u.GetAPIVersion() == "" || !isDNSName(u.GetName()) || strings.Contains(u.GetAPIVersion(), "kyverno.io") || strings.Contains(compactJSON(o), `"(`) {
		return false
	}
	judge.once.Do(startJudge)
	testenv.Must(t, judge.err)
	namespaced, err := judge.client.IsObjectNamespaced(u)
	custom := meta.IsNoMatchError(err) && !scheme.Scheme.IsGroupRegistered(u.GroupVersionKind().Group)
	if !namespaced && !custom {
		u.SetNamespace("")
	} else if u.GetNamespace() == "" {
		u.SetNamespace("default")
	}
	if custom {
		return true
	}
	err = dryRunCreate(t, o)
	return err == nil || apierrors.IsAlreadyExists(err)
}
