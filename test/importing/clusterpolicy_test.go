package importing_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A clusterPolicyCase is a file with a policy, any objects that it looks up, and
// a document with no kind for these settings, if it needs them.
type clusterPolicyCase struct {
	// Differs names the differences on purpose, and the lists that show them.
	Differs differences
	// Refused is a part of the refusal, for a policy that must not be converted.
	Refused string
	// Update makes each request an UPDATE.
	Update bool

	policy string
	stored []object
}

func readClusterPolicyCase(t *testing.T, file string) clusterPolicyCase {
	t.Helper()
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	var c clusterPolicyCase
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		o := parseObjects(t, document)[0]
		switch accessors(o).GetKind() {
		case "":
			testenv.Must(t, yaml.UnmarshalStrict([]byte(document), &c))
		case "ClusterPolicy", "Policy":
			c.policy = document + "\n"
		default:
			c.stored = append(c.stored, o)
		}
	}
	return c
}

// TestClusterPolicy checks that each case is imported, lints clean, and gives Kyverno's result. To run one object again:
//
//	go test ./test/importing -count=1 -v -run TestClusterPolicy/anchor-global -first-seed=17 -seeds=1
func TestClusterPolicy(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/clusterpolicy/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
			t.Parallel()
			readClusterPolicyCase(t, file).run(t)
		})
	}
}

func (c clusterPolicyCase) run(t *testing.T) {
	in := randomInputs(t, c.policy)
	in.stored, in.update = c.stored, c.Update
	compared := compareWithKyverno(t, c.policy, in, c.Differs)
	if compared.refusal != "" {
		if c.Refused == "" || !strings.Contains(compared.refusal, c.Refused) {
			t.Errorf("the policy is refused:\n%s", compared.refusal)
		}
		return
	}
	t.Logf("%s\n%s", compared.counts(len(in.objects)), compared.rules)
	if c.Refused != "" {
		t.Errorf("the policy is converted; want a refusal with %q", c.Refused)
	}
	for _, mismatch := range compared.mismatches[:min(2, len(compared.mismatches))] {
		t.Error(mismatch)
	}
	// A few objects that are run again need not show everything.
	if *firstSeed != 0 || *seeds < defaultSeeds {
		return
	}
	if compared.changed == 0 {
		t.Error("the tools agree on no object that they change")
	}
	for d := range c.Differs {
		// Kyverno's wipes and duplicates must not be copied. Its order cannot be, and in some cases few objects show it.
		if compared.shown[d] == 0 && d != keepsOrder {
			t.Errorf("the case names %s, but no object shows it", d)
		}
	}
}
