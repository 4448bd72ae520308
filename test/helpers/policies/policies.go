// Package policies installs exported policies in a test's or benchmark's cluster.
package policies

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	registrationv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/cli"
)

// APIServerFlags switch policies on in Kubernetes 1.34.
var APIServerFlags = map[string]string{
	"feature-gates":  "MutatingAdmissionPolicy=true",
	"runtime-config": "admissionregistration.k8s.io/v1beta1=true",
}

// Manager is CEL for the field manager of a request.
const Manager = `request.?options.?fieldManager.orValue("")`

// Policy is an exported policy with its binding.
type Policy struct {
	registrationv1beta1.MutatingAdmissionPolicy
	Binding registrationv1beta1.MutatingAdmissionPolicyBinding
}

// Export runs kubegraft export with args.
func Export(ctx context.Context, args ...string) ([]*Policy, error) {
	var out bytes.Buffer
	if err := cli.Run(ctx, append([]string{"export", "--api-version=v1beta1"}, args...), cli.Streams{Out: &out, Err: io.Discard}); err != nil {
		return nil, err
	}
	return Decode(&out)
}

// Decode reads YAML in which each policy is followed by its binding.
func Decode(text io.Reader) ([]*Policy, error) {
	var all []*Policy
	for decoder := yaml.NewYAMLToJSONDecoder(text); ; {
		p := &Policy{}
		if err := decoder.Decode(&p.MutatingAdmissionPolicy); errors.Is(err, io.EOF) {
			return all, nil
		} else if err = errors.Join(err, decoder.Decode(&p.Binding)); err != nil {
			return nil, err
		}
		all = append(all, p)
	}
}

// OnlyFor narrows the policy to the writes of one field manager.
func (p *Policy) OnlyFor(manager string) {
	p.Spec.MatchConditions = append(p.Spec.MatchConditions, registrationv1beta1.MatchCondition{
		Name: "manager", Expression: fmt.Sprintf("%s == %q", Manager, manager),
	})
}

// Create sends the policy and its binding to the API server.
func (p *Policy) Create(ctx context.Context, c client.Client) error {
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	return errors.Join(c.Create(ctx, p.DeepCopy(), strict), c.Create(ctx, p.Binding.DeepCopy(), strict))
}

// Delete removes the policy and its binding.
func (p *Policy) Delete(ctx context.Context, c client.Client) error {
	return errors.Join(c.Delete(ctx, &p.Binding), c.Delete(ctx, &p.MutatingAdmissionPolicy))
}

// Await returns once the API server has taken in every change to policies so
// far. It takes them in order, so this makes one more and waits for that.
func Await(ctx context.Context, c client.Client) error {
	meta := metav1.ObjectMeta{Name: "probe-" + rand.String(8)}
	var rule registrationv1beta1.NamedRuleWithOperations
	rule.APIGroups, rule.APIVersions, rule.Resources = []string{""}, []string{"v1"}, []string{"namespaces"}
	rule.Operations, rule.ResourceNames = []registrationv1beta1.OperationType{registrationv1beta1.Create}, []string{meta.Name}
	probe := &Policy{}
	probe.ObjectMeta, probe.Binding.ObjectMeta, probe.Binding.Spec.PolicyName = meta, meta, meta.Name
	probe.Spec = registrationv1beta1.MutatingAdmissionPolicySpec{
		MatchConstraints:   &registrationv1beta1.MatchResources{ResourceRules: []registrationv1beta1.NamedRuleWithOperations{rule}},
		ReinvocationPolicy: registrationv1beta1.NeverReinvocationPolicy,
		Mutations: []registrationv1beta1.Mutation{{
			PatchType: registrationv1beta1.PatchTypeJSONPatch,
			JSONPatch: &registrationv1beta1.JSONPatch{Expression: `[JSONPatch{op: "add", path: "/metadata/annotations", value: {"seen": "true"}}]`},
		}},
	}
	if err := probe.Create(ctx, c); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		namespace := &corev1.Namespace{ObjectMeta: meta}
		return c.Create(ctx, namespace, client.DryRunAll) == nil && namespace.Annotations != nil, nil
	})
	return errors.Join(err, probe.Delete(ctx, c))
}
