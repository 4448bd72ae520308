// Package importing_test checks that an imported rule does what the policy that it came from does.
//
// A test draws objects with randomInputs, and gives them to the policy's own tool, as with runKyverno.
// It gives the same to importPolicy and applyRules, and compares each pair of results with storedDiff.
package importing_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const defaultSeeds = 100

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random object")
	seeds     = flag.Int("seeds", defaultSeeds, "how many random objects each policy is tried on")
)

// judge is the API server that says which objects are valid. It starts when a test first asks it.
var judge struct {
	once    sync.Once
	cluster *testenv.Cluster
	client  client.Client
	err     error
}

func TestMain(m *testing.M) {
	m.Run()
	if judge.cluster == nil {
		return
	}
	if err := judge.cluster.Stop(); err != nil {
		log.Print(err)
		os.Exit(1)
	}
}

func startJudge() {
	judge.cluster, judge.err = testenv.NewCluster(context.Background(), testenv.Options{
		// These plugins would ask for the namespaces, accounts and classes that an object names.
		APIServerFlags: map[string]string{"disable-admission-plugins": "NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass,PodSecurity,LimitRanger,ResourceQuota"},
		CRDs:           []string{testenv.Path("test/importing/testdata/widget-crd.yaml")},
	})
	if judge.err != nil {
		return
	}
	config := rest.CopyConfig(judge.cluster.Config)
	config.WarningHandlerWithContext, config.QPS = rest.NoWarnings{}, -1
	judge.client, judge.err = client.New(config, client.Options{})
}

// dryRunCreate returns why a real API server would refuse to create the object, or nil if it would not.
func dryRunCreate(t *testing.T, o object) error {
	t.Helper()
	judge.once.Do(startJudge)
	testenv.Must(t, judge.err)
	return judge.client.Create(t.Context(), accessors(runtime.DeepCopyJSON(o)), client.DryRunAll)
}

// finished is what a program printed, and its exit status.
type finished struct {
	stdout, stderr string
	status         int
}

// runIn runs a program that finds no cluster and no credentials. Any exit status is a result.
func runIn(t *testing.T, dir, program string, args ...string) finished {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	// The programs run for a moment, hundreds of times, and would spend a good part of it collecting garbage.
	cmd.Env = []string{"HOME=" + dir, "NO_COLOR=1", "GOGC=800"}
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		testenv.Must(t, err)
	}
	return finished{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
