package importing_test

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/casefile"
	"github.com/kubegraft/kubegraft/test/helpers/celcase"
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// celCases are those whose printed rules the converter's own tests check.
var celCases = testenv.Path("pkg/internal/convert/importer/celpolicy/testdata/cases/*.yaml")

const celParams = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: shop}, data: {region: eu}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: other-site, namespace: shop}, data: {region: us}}
`

func TestMutatingPoliciesAgreeWithKyverno(t *testing.T) {
	t.Parallel()
	casefile.Run(t, celCases, func(c celcase.Case, t *testing.T) {
		if c.Refused != "" || c.Offline || c.IsNative() && !c.AlsoInKyverno && !c.OnlyKyverno {
			return
		}
		t.Parallel()
		if c.IsNative() {
			c.Kind = "MutatingPolicy"
			c.Spec["autogen"] = object{"podControllers": object{"controllers": []any{}}}
		}
		policy := c.Policy("policy")
		// The CLI compiles the policy anew for each object, which takes long.
		in := drawInputs(t, policy, *firstSeed, *seeds/5)
		if strings.HasPrefix(c.Kind, "Namespaced") {
			// The CLI runs a namespaced policy on every namespace.
			in.objects = slices.DeleteFunc(in.objects, func(o object) bool { return accessors(o).GetNamespace() != "shop" })
		}
		compareCELResults(t, c, in.objects, runKyverno(t, policy, in), applyRules(t, importCEL(t, policy), in))
	})
}

func TestNativePoliciesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()
	server := startPolicyServer(t)
	var count atomic.Int32
	casefile.Run(t, celCases, func(c celcase.Case, t *testing.T) {
		if !c.IsNative() || c.Offline || c.OnlyKyverno || c.Refused != "" && !c.AlwaysFails {
			return
		}
		// Each policy is only for the writes of its own field manager. All are installed before any case goes on.
		name := "policy-" + strconv.Itoa(int(count.Add(1)))
		policy := c.Policy(name)
		server.install(t, name, policy)
		t.Parallel()
		server.awaitPolicies(t)

		in := drawInputs(t, policy, *firstSeed, *seeds/3)
		in.stored = parseObjects(t, celParams)
		in.objects = server.withDefaults(t, in.objects)
		theirs := make([]result, len(in.objects))
		for i, o := range in.objects {
			theirs[i] = server.dryRun(t, o, name)
		}
		if c.AlwaysFails {
			for i, o := range in.objects {
				if accessors(o).GetKind() == "Pod" && !strings.Contains(theirs[i].failure, "denied request") {
					t.Fatalf("the API server's policy does not fail on %s: %s", objectID(o), theirs[i].failure)
				}
			}
			return
		}
		ours := applyRules(t, importCEL(t, policy), in)
		for i, applied := range ours {
			// The API server fills in its defaults below what a policy has added.
			if applied.failure == "" && theirs[i].failure == "" && storedDiff(theirs[i].object, applied.object) != "" {
				ours[i] = server.dryRun(t, applied.object, "no-policy")
			}
		}
		compareCELResults(t, c, in.objects, theirs, ours)
	})
}

func importCEL(t *testing.T, policy string) string {
	t.Helper()
	rules, refusal := importPolicy(t, policy, "--templates")
	if refusal != "" {
		t.Fatal(refusal)
	}
	return rules
}

// compareCELResults requires the same result wherever the source gives one, and that this is a change somewhere.
func compareCELResults(t *testing.T, c celcase.Case, objects []object, theirs, ours []result) {
	t.Helper()
	changed := 0
	for i, o := range objects {
		if theirs[i].failure != "" {
			continue
		}
		if ours[i].failure != "" {
			t.Errorf("%s: %s", objectID(o), ours[i].failure)
			continue
		}
		if storedDiff(o, theirs[i].object) != "" {
			changed++
		}
		diff := storedDiff(theirs[i].object, ours[i].object)
		for line := range strings.Lines(diff) {
			if c.Differs == "" || !regexp.MustCompile(c.Differs).MatchString(line) {
				t.Errorf("%s: %s\nfrom %s", objectID(o), diff, compactJSON(o))
				break
			}
		}
	}
	if changed == 0 {
		t.Errorf("the policy changed none of %d objects; the first failure is %q", len(objects), theirs[0].failure)
	}
}

// policyServer is an API server that runs native policies.
type policyServer struct {
	client client.Client
	ready  sync.Once
}

func startPolicyServer(t *testing.T) *policyServer {
	t.Helper()
	flags := maps.Clone(policies.APIServerFlags)
	flags["disable-admission-plugins"] = "ServiceAccount,Priority,RuntimeClass,PodSecurity,LimitRanger,ResourceQuota,DefaultTolerationSeconds"
	cluster := testenv.StartCluster(t, testenv.Options{APIServerFlags: flags, CRDs: []string{testenv.Path("test/importing/testdata/widget-crd.yaml")}})
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandlerWithContext, config.QPS = rest.NoWarnings{}, -1
	api, err := client.New(config, client.Options{})
	testenv.Must(t, err)
	s := &policyServer{client: api}
	s.createNamespace(t, "shop")
	for _, params := range parseObjects(t, celParams) {
		testenv.Must(t, api.Create(t.Context(), accessors(params)))
	}
	return s
}

func (s *policyServer) createNamespace(t *testing.T, name string) {
	t.Helper()
	testenv.Must(t, client.IgnoreAlreadyExists(s.client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})))
}

func (s *policyServer) install(t *testing.T, manager, policy string) {
	t.Helper()
	documents := parseObjects(t, policy)
	spec := documents[0]["spec"].(object)
	conditions, _ := spec["matchConditions"].([]any)
	spec["matchConditions"] = append(conditions, object{"name": "manager", "expression": policies.Manager + " == " + strconv.Quote(manager)})
	for _, document := range documents {
		testenv.Must(t, s.client.Create(t.Context(), accessors(document)))
	}
}

// awaitPolicies returns once the API server runs the policies, and has read their params.
func (s *policyServer) awaitPolicies(t *testing.T) {
	t.Helper()
	s.ready.Do(func() {
		testenv.Must(t, policies.Await(t.Context(), s.client))
		probe := parseObjects(t, "---\n"+`{apiVersion: apps/v1, kind: Deployment, metadata: {name: probe, namespace: shop}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`)[0]
		testenv.Must(t, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			return s.dryRun(t, probe, "no-policy").failure == "", nil
		}))
	})
}

// withDefaults returns objects as they reach admission. It leaves out those that come back with other values each time, or exist.
func (s *policyServer) withDefaults(t *testing.T, objects []object) []object {
	t.Helper()
	var defaulted []object
	for _, o := range objects {
		if kind := accessors(o).GetKind(); kind == "Job" || kind == "Service" {
			continue
		}
		if namespace := accessors(o).GetNamespace(); namespace != "" {
			s.createNamespace(t, namespace)
		}
		if accessors(o).GetKind() == "Namespace" {
			accessors(o).SetName("new-" + accessors(o).GetName())
		}
		if made := s.dryRun(t, o, "no-policy"); made.failure == "" {
			defaulted = append(defaulted, made.object)
		}
	}
	return defaulted
}

// dryRun returns what the API server would store, less what it makes up for each write.
func (s *policyServer) dryRun(t *testing.T, o object, manager string) result {
	t.Helper()
	sent := accessors(runtime.DeepCopyJSON(o))
	if err := s.client.Create(t.Context(), sent, client.DryRunAll, client.FieldOwner(manager)); err != nil {
		return result{failure: err.Error()}
	}
	delete(sent.Object, "status")
	for _, key := range []string{"uid", "creationTimestamp", "managedFields", "generation"} {
		delete(sent.Object["metadata"].(object), key)
	}
	return result{object: sent.Object}
}
