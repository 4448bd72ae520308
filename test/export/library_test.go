package export_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// library runs a policy in the admission code of go.mod's k8s.io/apiserver. That
// is newer than the cluster, and shows built-in kinds to CEL in another way.
type library struct {
	*plugincel.CompositedCompiler
	rules      []registrationv1beta1.NamedRuleWithOperations
	conditions plugincel.ConditionEvaluator
	patcher    patch.Patcher
}

type expression struct{ name, text string }

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (expression) ReturnTypes() []*celgo.Type { return []*celgo.Type{celgo.AnyType} }

func newLibrary(t *testing.T, spec registrationv1beta1.MutatingAdmissionPolicySpec) library {
	t.Helper()
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	testenv.Must(t, err)
	const mode = environment.NewExpressions
	for _, v := range spec.Variables {
		compiler.CompileAndStoreVariable(expression{v.Name, v.Expression}, plugincel.OptionalVariableDeclarations{}, mode)
	}
	var conditions []plugincel.ExpressionAccessor
	for _, c := range spec.MatchConditions {
		conditions = append(conditions, expression{c.Name, c.Expression})
	}
	mutation := &patch.JSONPatchCondition{Expression: spec.Mutations[0].JSONPatch.Expression}
	return library{
		compiler, spec.MatchConstraints.ResourceRules, compiler.CompileCondition(conditions, plugincel.OptionalVariableDeclarations{}, mode),
		patch.NewJSONPatcher(compiler.CompileMutatingEvaluator(mutation, plugincel.OptionalVariableDeclarations{HasPatchTypes: true}, mode)),
	}
}

func (l library) covers(r *admissionv1.AdmissionRequest) bool {
	return scheme.Scheme.Recognizes(schema.GroupVersionKind(r.Kind)) && slices.ContainsFunc(l.rules, func(rule registrationv1beta1.NamedRuleWithOperations) bool {
		return rule.APIGroups[0] == r.Resource.Group && rule.Resources[0] == r.Resource.Resource &&
			(rule.APIVersions[0] == "*" || slices.Contains(rule.APIVersions, r.Resource.Version)) &&
			slices.Contains(rule.Operations, registrationv1beta1.OperationType(r.Operation))
	})
}

// compare returns an error unless the policy makes of the request what the engine did.
func (l library) compare(ctx context.Context, r *admissionv1.AdmissionRequest, result engine.Result) error {
	if result.Object == nil {
		result.Object = r.Object.Raw
	}
	want, wantErr := typed(result.Object)
	got, err := l.mutate(ctx, r)
	if err = errors.Join(err, wantErr); err == nil && !equality.Semantic.DeepEqual(want, got) {
		return errors.New("(-webhook +policy)\n" + cmp.Diff(want, got))
	}
	return err
}

func (l library) mutate(ctx context.Context, r *admissionv1.AdmissionRequest) (runtime.Object, error) {
	var namespace *corev1.Namespace
	if r.Namespace != "" && r.Kind.Kind != "Namespace" {
		namespace = &corev1.Namespace{}
		if err := api.Get(ctx, client.ObjectKey{Name: r.Namespace}, namespace); err != nil {
			return nil, err
		}
	}
	sent, sentErr := typed(r.Object.Raw)
	stored, storedErr := typed(r.OldObject.Raw)
	if err := errors.Join(sentErr, storedErr); err != nil {
		return nil, err
	}
	kind, resource := schema.GroupVersionKind(r.Kind), schema.GroupVersionResource(r.Resource)
	attributes := &admission.VersionedAttributes{
		Attributes: admission.NewAttributesRecord(sent, stored, kind, r.Namespace, r.Name, resource, "", admission.Operation(r.Operation),
			nil, *r.DryRun, &user.DefaultInfo{Name: r.UserInfo.Username, Groups: r.UserInfo.Groups}),
		VersionedKind: kind, VersionedObject: admission.NewLazyObject(sent), VersionedOldObject: admission.NewLazyObject(stored),
	}
	results, _, err := l.conditions.ForInput(ctx, attributes, r, plugincel.OptionalVariableBindings{}, nil, celconfig.RuntimeCELCostBudgetMatchConditions)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.EvalResult != types.True {
			return sent, result.Error
		}
	}
	return l.patcher.Patch(l.CreateContext(ctx), patch.Request{
		MatchedResource: resource, VersionedAttributes: attributes, Namespace: namespace,
		ObjectInterfaces: admission.NewObjectInterfacesFromScheme(scheme.Scheme),
	}, celconfig.RuntimeCELCostBudget)
}

func typed(text []byte) (runtime.Object, error) {
	if text == nil {
		return nil, nil
	}
	return runtime.Decode(scheme.Codecs.UniversalDeserializer(), text)
}
