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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// library runs policies in the admission code of go.mod's k8s.io/apiserver. That
// is newer than the cluster, and shows built-in kinds to CEL in another way.
type library []compiledPolicy

type compiledPolicy struct {
	*plugincel.CompositedCompiler
	constraints *registrationv1beta1.MatchResources
	params      *registrationv1beta1.ParamRef
	conditions  plugincel.ConditionEvaluator
	patchers    []patch.Patcher
}

type expression struct{ name, text string }

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (expression) ReturnTypes() []*celgo.Type { return []*celgo.Type{celgo.AnyType} }

func compilePolicy(t *testing.T, policy *policies.Policy) compiledPolicy {
	t.Helper()
	spec, hasParams := policy.Spec, policy.Spec.ParamKind != nil
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	testenv.Must(t, err)
	const mode = environment.NewExpressions
	for _, v := range spec.Variables {
		compiler.CompileAndStoreVariable(expression{v.Name, v.Expression}, plugincel.OptionalVariableDeclarations{HasParams: hasParams}, mode)
	}
	var conditions []plugincel.ExpressionAccessor
	for _, c := range spec.MatchConditions {
		conditions = append(conditions, expression{c.Name, c.Expression})
	}
	p := compiledPolicy{CompositedCompiler: compiler, constraints: spec.MatchConstraints, params: policy.Binding.Spec.ParamRef}
	p.conditions = compiler.CompileCondition(conditions, plugincel.OptionalVariableDeclarations{HasParams: hasParams}, mode)
	for _, m := range spec.Mutations {
		mutation := &patch.JSONPatchCondition{Expression: m.JSONPatch.Expression}
		evaluator := compiler.CompileMutatingEvaluator(mutation, plugincel.OptionalVariableDeclarations{HasParams: hasParams, HasPatchTypes: true}, mode)
		p.patchers = append(p.patchers, patch.NewJSONPatcher(evaluator))
	}
	return p
}

func (p compiledPolicy) covers(r *admissionv1.AdmissionRequest, namespace *corev1.Namespace) bool {
	selector, _ := metav1.LabelSelectorAsSelector(p.constraints.NamespaceSelector) // The API server has accepted it.
	if namespace != nil && !selector.Matches(labels.Set(namespace.Labels)) {
		return false
	}
	return slices.ContainsFunc(p.constraints.ResourceRules, func(rule registrationv1beta1.NamedRuleWithOperations) bool {
		return rule.APIGroups[0] == r.Resource.Group && rule.Resources[0] == r.Resource.Resource &&
			(rule.APIVersions[0] == "*" || slices.Contains(rule.APIVersions, r.Resource.Version)) &&
			slices.Contains(rule.Operations, registrationv1beta1.OperationType(r.Operation))
	})
}

// compare returns an error unless the policies make of the request what the engine did. It
// passes over the requests in which the webhook makes pod edits and a policy does not.
func (l library) compare(ctx context.Context, r *admissionv1.AdmissionRequest, result engine.Result) error {
	holdsPod := slices.ContainsFunc(podKinds, func(kind podKind) bool { return kind.kind == r.Kind.Kind })
	createsPod := r.Kind.Kind == pod.kind && r.Operation == admissionv1.Create
	if len(l) == 0 || holdsPod && !createsPod || !scheme.Scheme.Recognizes(schema.GroupVersionKind(r.Kind)) {
		return nil
	}
	if result.Object == nil {
		result.Object = r.Object.Raw
	}
	want, wantErr := typed(result.Object)
	got, err := l.mutate(ctx, r)
	if err := errors.Join(err, wantErr); err != nil {
		return err
	}
	// The request has a record too if this is the webhook's second call.
	want, got = testenv.WithoutRecords(want), testenv.WithoutRecords(got)
	if !equality.Semantic.DeepEqual(want, got) {
		return errors.New("(-webhook +policy)\n" + cmp.Diff(want, got))
	}
	return nil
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
	request := patch.Request{
		MatchedResource: resource, VersionedAttributes: attributes, Namespace: namespace,
		ObjectInterfaces: admission.NewObjectInterfacesFromScheme(scheme.Scheme),
	}
	// As in the API server, the policies run a second time on their own result.
	for _, p := range slices.Concat(l, l) {
		if p.covers(r, namespace) {
			if err := p.mutate(ctx, r, request); err != nil {
				return nil, err
			}
		}
	}
	return attributes.VersionedObject.Object(), nil
}

func (p compiledPolicy) mutate(ctx context.Context, r *admissionv1.AdmissionRequest, request patch.Request) error {
	if p.params != nil {
		key, params := client.ObjectKey{Namespace: p.params.Namespace, Name: p.params.Name}, &corev1.ConfigMap{}
		if key.Namespace == "" {
			key.Namespace = r.Namespace
		}
		if err := api.Get(ctx, key, params); err != nil {
			return client.IgnoreNotFound(err)
		}
		request.OptionalVariables.VersionedParams = params
	}
	attributes := request.VersionedAttributes
	results, _, err := p.conditions.ForInput(ctx, attributes, r, request.OptionalVariables, nil, celconfig.RuntimeCELCostBudgetMatchConditions)
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.EvalResult != types.True {
			return result.Error
		}
	}
	for _, patcher := range p.patchers {
		patched, err := patcher.Patch(p.CreateContext(ctx), request, celconfig.RuntimeCELCostBudget)
		if err != nil {
			return err
		}
		attributes.UpdateObject(patched)
	}
	return nil
}

func typed(text []byte) (runtime.Object, error) {
	if text == nil {
		return nil, nil
	}
	return runtime.Decode(scheme.Codecs.UniversalDeserializer(), text)
}
