package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The marks on what is exported.
const (
	NameLabel        = "kubegraft.io/export"
	rulesAnnotation  = "kubegraft.io/rules"
	passesAnnotation = "kubegraft.io/passes"
)

// policy is one program, and the others that are equal to it.
type policy struct {
	*program
	covers []*program
	spec   registrationv1.MutatingAdmissionPolicySpec
}

// build fills in the policy's expressions, and returns what is wrong with them.
func (s sources) build(p *policy) (problems []problem) {
	source := func(v variable) string {
		text, err := s.of(v)
		if err != nil {
			problems = append(problems, problem{v.origin, err.Error()})
		}
		return text
	}
	for _, condition := range p.conditions() {
		p.spec.MatchConditions = append(p.spec.MatchConditions, registrationv1.MatchCondition{Name: condition.key, Expression: source(variable{value: condition.value})})
	}
	for _, v := range p.variables {
		p.spec.Variables = append(p.spec.Variables, registrationv1.Variable{Name: v.name, Expression: source(v)})
	}
	p.spec.Mutations = []registrationv1.Mutation{{
		PatchType: registrationv1.PatchTypeJSONPatch,
		JSONPatch: &registrationv1.JSONPatch{Expression: source(p.patch)},
	}}
	// Policies run before webhooks, and so see a container that one injects only if they run again.
	p.spec.ReinvocationPolicy = registrationv1.IfNeededReinvocationPolicy
	p.spec.FailurePolicy = new(registrationv1.Ignore)
	if p.rules[0].Denies() {
		p.spec.FailurePolicy = new(registrationv1.Fail)
	}
	return problems
}

func (p *policy) kinds() []*kubeschema.Kind {
	var kinds []*kubeschema.Kind
	for _, covered := range p.covers {
		kinds = append(kinds, covered.kind)
	}
	return slices.Compact(kinds)
}

// versions returns the kind's versions that the policy covers, or nil for all.
func (p *policy) versions(kind *kubeschema.Kind) (names []string) {
	for _, covered := range p.covers {
		if covered.kind == kind {
			names = append(names, covered.version.Name)
		}
	}
	if len(names) == len(kind.Versions) {
		return nil
	}
	return names
}

func (p *policy) constraints(options Options) *registrationv1.MatchResources {
	match := &registrationv1.MatchResources{
		// Under Equivalent a request would also meet the policies for other versions.
		MatchPolicy:       new(registrationv1.Exact),
		NamespaceSelector: options.Exclusions.NamespaceSelector(),
		ObjectSelector:    options.Exclusions.ObjectSelector(),
	}
	for _, kind := range p.kinds() {
		var rule registrationv1.NamedRuleWithOperations
		rule.APIGroups, rule.Resources = []string{kind.Group}, []string{cmp.Or(kind.Resource, "*")}
		if rule.APIVersions = p.versions(kind); rule.APIVersions == nil {
			rule.APIVersions = []string{"*"}
		}
		for _, operation := range p.operations {
			rule.Operations = append(rule.Operations, registrationv1.OperationType(operation))
		}
		match.ResourceRules = append(match.ResourceRules, rule)
	}
	return match
}

// name ends in the first kind that the policy covers.
func (p *policy) name(prefix string) string {
	parts := slices.Concat([]string{prefix, p.kind.Kind}, p.versions(p.kind))
	name := strings.ToLower(strings.Join(parts, "-"))
	if p.kind.String() != p.kind.Kind {
		name += "." + p.kind.Group
	}
	return name
}

// largestPolicy leaves room, below etcd's 1.5 MiB, for what the API server adds.
const largestPolicy = 1 << 20

// manifest returns the policy and its binding. v1beta1 has the same fields as v1.
func (p *policy) manifest(options Options) ([]byte, error) {
	meta := metav1.ObjectMeta{
		Name:        p.name(options.Name),
		Labels:      map[string]string{NameLabel: options.Name},
		Annotations: map[string]string{rulesAnnotation: strings.Join(p.ruleNames(), ","), passesAnnotation: strconv.Itoa(p.passes)},
	}
	if problems := validation.IsDNS1123Subdomain(meta.Name); problems != nil {
		return nil, fmt.Errorf("policy name %q: %s", meta.Name, problems[0])
	}
	typed := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: registrationv1.GroupName + "/" + options.APIVersion, Kind: kind}
	}
	p.spec.MatchConstraints = p.constraints(options)
	policy, err := yaml.Marshal(registrationv1.MutatingAdmissionPolicy{TypeMeta: typed("MutatingAdmissionPolicy"), ObjectMeta: meta, Spec: p.spec})
	if err != nil {
		return nil, err
	}
	if len(policy) > largestPolicy {
		return nil, fmt.Errorf("the policy for %s would take %d bytes, and at most %d are sure to be stored; export fewer rules", p.kind, len(policy), largestPolicy)
	}
	meta.Annotations = nil
	binding, err := yaml.Marshal(registrationv1.MutatingAdmissionPolicyBinding{
		TypeMeta: typed("MutatingAdmissionPolicyBinding"), ObjectMeta: meta,
		Spec: registrationv1.MutatingAdmissionPolicyBindingSpec{PolicyName: meta.Name},
	})
	const header = "---\n# Made by kubegraft export. Change the rules and export again; do not edit.\n# Kinds: %s\n# Rules, in order: %s\n"
	kinds := strings.Trim(fmt.Sprint(p.kinds()), "[]")
	return fmt.Appendf(nil, header+"%s---\n%s", kinds, strings.Join(p.ruleNames(), " "), policy, binding), err
}

func onError(denies bool) v1alpha1.OnError {
	if denies {
		return v1alpha1.OnErrorDeny
	}
	return v1alpha1.OnErrorWarn
}
