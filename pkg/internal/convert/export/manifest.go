package export

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The marks on what is exported.
const (
	NameLabel       = "kubegraft.io/export"
	rulesAnnotation = "kubegraft.io/rules"
)

// manifest is policies that differ only in their kinds and versions, and so are written as one.
type manifest []*policy

func manifestsOf(policies []*policy) []manifest {
	var manifests []manifest
	for _, p := range policies {
		i := slices.IndexFunc(manifests, func(m manifest) bool {
			return slices.Equal(m[0].requests, p.requests) && m[0].params() == p.params() && reflect.DeepEqual(m[0].spec, p.spec)
		})
		if i < 0 {
			manifests = append(manifests, manifest{p})
		} else {
			manifests[i] = append(manifests[i], p)
		}
	}
	return manifests
}

func (m manifest) kinds() []*kubeschema.Kind {
	var kinds []*kubeschema.Kind
	for _, p := range m {
		kinds = append(kinds, p.kind)
	}
	return slices.Compact(kinds)
}

// versions returns the kind's versions that the manifest covers, or nil for all.
func (m manifest) versions(kind *kubeschema.Kind) []string {
	var names []string
	for _, p := range m {
		if p.kind == kind {
			names = append(names, p.version)
		}
	}
	if len(names) == len(kind.Versions) {
		return nil
	}
	return names
}

func (m manifest) resourceRules() []registrationv1.NamedRuleWithOperations {
	var rules []registrationv1.NamedRuleWithOperations
	for _, kind := range m.kinds() {
		var rule registrationv1.NamedRuleWithOperations
		rule.APIGroups = []string{kind.Group}
		rule.Resources = []string{cmp.Or(kind.Resource, "*")}
		rule.APIVersions = m.versions(kind)
		if rule.APIVersions == nil {
			rule.APIVersions = []string{"*"}
		}
		for _, request := range m[0].requests {
			rule.Operations = append(rule.Operations, registrationv1.OperationType(request))
		}
		rules = append(rules, rule)
	}
	return rules
}

// name has the first kind that the manifest covers.
func (m manifest) name(prefix string) string {
	kind := m[0].kind
	parts := slices.Concat([]string{prefix, kind.Kind}, m.versions(kind))
	if m[0].rules[0].rule.Denies() {
		parts = append(parts, "deny")
	}
	if params := m[0].params(); params.isSet() {
		parts = append(parts, params.nameSuffix())
	}
	name := strings.ToLower(strings.Join(parts, "-"))
	if kind.String() != kind.Kind {
		name += "." + kind.Group
	}
	return name
}

// largestPolicy leaves room, below etcd's 1.5 MiB, for what the API server adds.
const largestPolicy = 1 << 20

// yaml returns the policy and its binding. v1beta1 has the same fields as v1.
func (m manifest) yaml(options Options) ([]byte, error) {
	var names []string
	for _, r := range m[0].rules {
		names = append(names, r.rule.Name)
	}
	meta := metav1.ObjectMeta{
		Name:        m.name(options.Name),
		Labels:      map[string]string{NameLabel: options.Name},
		Annotations: map[string]string{rulesAnnotation: strings.Join(names, ",")},
	}
	if problems := validation.IsDNS1123Subdomain(meta.Name); problems != nil {
		return nil, fmt.Errorf("policy name %q: %s", meta.Name, problems[0])
	}
	typed := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: registrationv1.GroupName + "/" + options.APIVersion, Kind: kind}
	}
	spec := m[0].spec.DeepCopy()
	spec.MatchConstraints.ResourceRules = m.resourceRules()
	policy, err := yaml.Marshal(registrationv1.MutatingAdmissionPolicy{TypeMeta: typed("MutatingAdmissionPolicy"), ObjectMeta: meta, Spec: *spec})
	if err != nil {
		return nil, err
	}
	if len(policy) > largestPolicy {
		return nil, fmt.Errorf("the policy for %s would take %d bytes, and at most %d are sure to be stored; export fewer rules", m[0].kind, len(policy), largestPolicy)
	}
	meta.Annotations = nil
	binding, err := yaml.Marshal(registrationv1.MutatingAdmissionPolicyBinding{
		TypeMeta: typed("MutatingAdmissionPolicyBinding"), ObjectMeta: meta,
		Spec: registrationv1.MutatingAdmissionPolicyBindingSpec{PolicyName: meta.Name, ParamRef: m[0].params().forBinding()},
	})
	const header = "---\n# Made by kubegraft export. Change the rules and export again; do not edit.\n# Kinds: %s\n# Rules, in order: %s\n"
	kinds := strings.Trim(fmt.Sprint(m.kinds()), "[]")
	text := fmt.Appendf(nil, header, kinds, strings.Join(names, " "))
	if params := m[0].params(); params.isSet() {
		text = fmt.Appendf(text, "# Params: the ConfigMap %s\n", params)
	}
	return fmt.Appendf(text, "%s---\n%s", policy, binding), err
}
