// Package celcase describes the test cases for importing policies whose mutations are CEL.
// The converter's tests check the rules that are printed, and test/importing runs those beside the real tools.
package celcase

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
)

// Native is the kind of a case that names none.
const Native = "MutatingAdmissionPolicy"

// Case is a policy, and what becomes of it.
type Case struct {
	Kind string         `json:"kind"`
	Spec map[string]any `json:"spec"`
	// Bindings are the specs of a native policy's bindings, without the policyName. The default is one that narrows nothing.
	Bindings []map[string]any `json:"bindings"`

	// Rules has the notes and the spec of each rule. Refused is a part of the refusal.
	Rules   string `json:"rules"`
	Refused string `json:"refused"`

	// AlsoInKyverno has a native policy's spec run as a MutatingPolicy too. OnlyKyverno is for CEL that the API server of the tests lacks.
	AlsoInKyverno bool `json:"alsoInKyverno"`
	OnlyKyverno   bool `json:"onlyKyverno"`
	// Offline is set if no tool is run, because it would need objects or requests that are not drawn.
	Offline bool `json:"offline"`
	// AlwaysFails is set if the policy is refused because the API server fails on every object that it matches.
	AlwaysFails bool `json:"alwaysFails"`
	// Differs matches the differences in a result of which the rule's notes tell.
	Differs string `json:"differs"`
}

// IsNative reports whether the case is of a MutatingAdmissionPolicy.
func (c Case) IsNative() bool { return cmp.Or(c.Kind, Native) == Native }

// Policy returns the policy and its bindings as YAML documents. A namespaced one is in shop.
func (c Case) Policy(name string) string {
	metadata := map[string]any{"name": name}
	if !c.IsNative() {
		if strings.HasPrefix(c.Kind, "Namespaced") {
			metadata["namespace"] = "shop"
		}
		return document("policies.kyverno.io", c.Kind, metadata, c.Spec)
	}
	const group = "admissionregistration.k8s.io"
	documents := []string{document(group, Native, metadata, with(c.Spec, "reinvocationPolicy", "Never"))}
	bindings := c.Bindings
	if bindings == nil {
		bindings = []map[string]any{{}}
	}
	for i, binding := range bindings {
		metadata := map[string]any{"name": name + "-" + strconv.Itoa(i+1)}
		documents = append(documents, document(group, Native+"Binding", metadata, with(binding, "policyName", name)))
	}
	return strings.Join(documents, "")
}

func with(object map[string]any, key, value string) map[string]any {
	object = maps.Clone(object)
	object[key] = value
	return object
}

func document(group, kind string, metadata, spec map[string]any) string {
	text, err := json.Marshal(map[string]any{"apiVersion": group + "/v1beta1", "kind": kind, "metadata": metadata, "spec": spec})
	if err != nil {
		panic(err) // The values came from JSON.
	}
	return "---\n" + string(text) + "\n"
}
