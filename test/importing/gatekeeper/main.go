// Command gatekeeper runs Gatekeeper's own mutation system on objects, as its webhook would. It reads a
// question in JSON from the file that is its argument, and prints the answer. It is a module of its own,
// which keeps Gatekeeper's dependencies out of kubegraft's.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/open-policy-agent/gatekeeper/v3/apis/mutations/unversioned"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// question asks what the mutators make of each of the objects.
type question struct {
	Mutators   []*unstructured.Unstructured `json:"mutators"`
	Objects    []*unstructured.Unstructured `json:"objects"`
	Namespaces []corev1.Namespace           `json:"namespaces"`
	Operation  admissionv1.Operation        `json:"operation"`
}

// answer has a result for each object, or says why Gatekeeper does not accept the mutators.
type answer struct {
	Invalid string   `json:"invalid,omitempty"`
	Results []result `json:"results,omitempty"`
}

type result struct {
	Object *unstructured.Unstructured `json:"object,omitempty"`
	Error  string                     `json:"error,omitempty"`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: gatekeeper QUESTION.json")
	}
	data, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	var q question
	if err := json.Unmarshal(data, &q); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(q.answer())
}

func (q question) answer() answer {
	system := mutation.NewSystem(mutation.SystemOpts{})
	for _, document := range q.Mutators {
		mutator, err := newMutator(document)
		if err != nil {
			return answer{Invalid: err.Error()}
		}
		if err := system.Upsert(mutator); err != nil {
			return answer{Invalid: err.Error()}
		}
	}
	var a answer
	for _, object := range q.Objects {
		_, err := system.Mutate(context.Background(), &types.Mutable{
			Object:    object,
			Namespace: q.namespace(object.GetNamespace()),
			Source:    types.SourceTypeOriginal,
			Operation: q.Operation,
		})
		if err != nil {
			a.Results = append(a.Results, result{Error: err.Error()})
			continue
		}
		a.Results = append(a.Results, result{Object: object})
	}
	return a
}

// namespace returns nil for a cluster-scoped object, and a namespace with no labels for one that the question lacks.
func (q question) namespace(name string) *corev1.Namespace {
	if name == "" {
		return nil
	}
	for i := range q.Namespaces {
		if q.Namespaces[i].Name == name {
			return &q.Namespaces[i]
		}
	}
	namespace := &corev1.Namespace{}
	namespace.Name = name
	return namespace
}

func newMutator(document *unstructured.Unstructured) (types.Mutator, error) {
	switch document.GetKind() {
	case "Assign":
		return build(document, mutators.MutatorForAssign)
	case "AssignMetadata":
		return build(document, mutators.MutatorForAssignMetadata)
	case "AssignImage":
		return build(document, mutators.MutatorForAssignImage)
	case "ModifySet":
		return build(document, func(m *unversioned.ModifySet) (types.Mutator, error) {
			// In a cluster, this default comes from the CRD.
			if m.Spec.Parameters.Operation == "" {
				m.Spec.Parameters.Operation = unversioned.MergeOp
			}
			return mutators.MutatorForModifySet(m)
		})
	}
	return nil, fmt.Errorf("%s is not a mutator", document.GetKind())
}

// build decodes a document as Gatekeeper's controllers get it from the API server, with whole numbers as integers.
func build[Resource any, Mutator types.Mutator](document *unstructured.Unstructured, compile func(*Resource) (Mutator, error)) (types.Mutator, error) {
	data, err := document.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var resource Resource
	if err := utiljson.Unmarshal(data, &resource); err != nil {
		return nil, err
	}
	return compile(&resource)
}
