package celpolicy_test

import (
	"context"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/celcase"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random policy")
	seeds     = flag.Int("seeds", 150, "how many random policies are tried")
)

// TestRandomPolicies holds the conversion of made-up policies to the API server's own code for running them.
func TestRandomPolicies(t *testing.T) {
	known := kubeschema.NewCatalog()
	converter := applyconfigurations.NewTypeConverter(scheme.Scheme)
	converted := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		d := drawer{rand.New(rand.NewPCG(uint64(seed), 0))}
		policy := d.policy()
		input := importer.NewInput()
		must(t, input.Add("policy.yaml", []byte(policy.text())))
		result, err := importer.Import(t.Context(), input, importer.Options{Catalog: known})
		must(t, err)
		written := result.Outcomes[0].Written
		// A list that gets an item twice differs on purpose.
		if written == nil || strings.Contains(string(written.YAML), "a second time") {
			continue
		}
		converted++
		ours := engine.New((*engine.Rules)(written.Rules), engine.Options{Recording: engine.FollowRecord})
		theirs := policy.compile(converter)
		for range 25 {
			pod := d.pod()
			want, err := theirs.run(t.Context(), pod)
			if err != nil {
				continue
			}
			// A policy that changes its own result again is for package rerun to refuse.
			if again, err := theirs.run(t.Context(), want); err != nil || !cmp.Equal(stored(t, again), stored(t, want)) {
				continue
			}
			if diff := cmp.Diff(stored(t, want), mutate(t, ours, known, pod)); diff != "" {
				t.Errorf("seed %d:\n%s\n%s\n%s\n%s\n%s\n(-policy +rule)\n%s", seed, policy.condition, policy.variable,
					strings.Join(policy.mutations, "\n"), written.YAML, marshal(t, pod), diff)
				break
			}
		}
	}
	t.Logf("%d of %d policies were converted", converted, *seeds)
	if converted < *seeds/2 {
		t.Error("too few policies were converted")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return text
}

func mutate(t *testing.T, e *engine.Engine, known *kubeschema.Catalog, pod map[string]any) any {
	t.Helper()
	object, err := jsontree.Parse(marshal(t, pod))
	must(t, err)
	request, err := known.NewRequest(object, nil)
	must(t, err)
	result, err := e.Mutate(t.Context(), request)
	must(t, err)
	if len(result.Warnings) > 0 {
		return result.Warnings
	}
	if result.Object != nil {
		pod = nil
		must(t, json.Unmarshal(result.Object, &pod))
	}
	return stored(t, pod)
}

// stored returns a copy of a Pod without its empty maps and lists, which mean nothing in the fields that are drawn.
func stored(t *testing.T, pod map[string]any) any {
	t.Helper()
	var copied any
	must(t, json.Unmarshal(marshal(t, pod), &copied))
	isEmpty(copied)
	return copied
}

// isEmpty reports whether a value has nothing in it, once the empty values in it are deleted.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if isEmpty(member) {
				delete(value, key)
			}
		}
		return len(value) == 0
	case []any:
		for _, item := range value {
			isEmpty(item)
		}
		return len(value) == 0
	}
	return value == nil
}

func isJSONPatch(mutation string) bool { return strings.Contains(mutation, "JSONPatch") }

func (p randomPolicy) text() string {
	type object = map[string]any
	var mutations []any
	for _, mutation := range p.mutations {
		if isJSONPatch(mutation) {
			mutations = append(mutations, object{"patchType": "JSONPatch", "jsonPatch": object{"expression": mutation}})
		} else {
			mutations = append(mutations, object{"patchType": "ApplyConfiguration", "applyConfiguration": object{"expression": mutation}})
		}
	}
	return celcase.Case{Spec: object{
		"matchConstraints": object{"resourceRules": []any{object{
			"apiGroups": []any{""}, "apiVersions": []any{"v1"}, "resources": []any{"pods"}, "operations": []any{"CREATE"},
		}}},
		"matchConditions": []any{object{"name": "a", "expression": p.condition}},
		"variables":       []any{object{"name": "v", "expression": p.variable}},
		"mutations":       mutations,
	}}.Policy("random")
}

type compiledPolicy struct {
	compiler  *plugincel.CompositedCompiler
	condition plugincel.ConditionEvaluator
	patchers  []patch.Patcher
	converter managedfields.TypeConverter
}

type namedExpression struct{ name, text string }

func (e namedExpression) GetName() string          { return e.name }
func (e namedExpression) GetExpression() string    { return e.text }
func (namedExpression) ReturnTypes() []*celgo.Type { return []*celgo.Type{celgo.AnyType} }

func (p randomPolicy) compile(converter managedfields.TypeConverter) compiledPolicy {
	const mode = environment.StoredExpressions
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		panic(err)
	}
	options := plugincel.OptionalVariableDeclarations{HasPatchTypes: true}
	compiler.CompileAndStoreVariable(namedExpression{"v", p.variable}, options, mode)
	compiled := compiledPolicy{compiler: compiler, converter: converter}
	compiled.condition = compiler.CompileCondition([]plugincel.ExpressionAccessor{namedExpression{"a", p.condition}}, options, mode)
	for _, mutation := range p.mutations {
		if isJSONPatch(mutation) {
			evaluator := compiler.CompileMutatingEvaluator(&patch.JSONPatchCondition{Expression: mutation}, options, mode)
			compiled.patchers = append(compiled.patchers, patch.NewJSONPatcher(evaluator))
		} else {
			evaluator := compiler.CompileMutatingEvaluator(&patch.ApplyConfigurationCondition{Expression: mutation}, options, mode)
			compiled.patchers = append(compiled.patchers, patch.NewApplyConfigurationPatcher(evaluator))
		}
	}
	return compiled
}

// run returns what the policy makes of a Pod. Like Kyverno, it keeps that unstructured between the mutations.
func (p compiledPolicy) run(ctx context.Context, pod map[string]any) (map[string]any, error) {
	ctx = p.compiler.CreateContext(ctx)
	kind, resource := corev1.SchemeGroupVersion.WithKind("Pod"), corev1.SchemeGroupVersion.WithResource("pods")
	var object runtime.Object = &unstructured.Unstructured{Object: runtime.DeepCopyJSON(pod)}
	attributes := func() *admission.VersionedAttributes {
		return &admission.VersionedAttributes{
			Attributes:    admission.NewAttributesRecord(object, nil, kind, "shop", "web", resource, "", admission.Create, nil, false, nil),
			VersionedKind: kind, VersionedObject: admission.NewLazyObject(object), VersionedOldObject: admission.NewLazyObject(nil),
		}
	}
	matched, _, err := p.condition.ForInput(ctx, attributes(), &admissionv1.AdmissionRequest{}, plugincel.OptionalVariableBindings{}, nil, celconfig.RuntimeCELCostBudget)
	if err != nil {
		return nil, err
	}
	if matched[0].EvalResult != types.True {
		return pod, matched[0].Error
	}
	for _, patcher := range p.patchers {
		object, err = patcher.Patch(ctx, patch.Request{
			MatchedResource: resource, VersionedAttributes: attributes(), TypeConverter: p.converter,
			ObjectInterfaces: admission.NewObjectInterfacesFromScheme(scheme.Scheme),
		}, celconfig.RuntimeCELCostBudget)
		if err != nil {
			return nil, err
		}
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(object)
}
