package offline

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// fileNamespaces gives the engine the labels and annotations of namespaces.
type fileNamespaces struct {
	known map[string]metav1.ObjectMeta
	// unreadInputs may hold Namespaces too. Finding them means parsing every
	// input a second time, so it is put off until a namespace is needed.
	unreadInputs []*yamledit.File
	// labels and annotations are added to those of every namespace.
	labels, annotations map[string]string

	notes Notes
	// reported has the unknown namespaces that notes has been told of.
	reported map[string]bool
}

func newFileNamespaces(inputs []*yamledit.File, state State, notes Notes) *fileNamespaces {
	return &fileNamespaces{
		known:        map[string]metav1.ObjectMeta{},
		unreadInputs: inputs,
		labels:       state.NamespaceLabels,
		annotations:  state.NamespaceAnnotations,
		notes:        notes,
		reported:     map[string]bool{},
	}
}

// learn reads the Namespaces in files, and returns their names. Of two with one name, the first stands.
func (n *fileNamespaces) learn(files []*yamledit.File, onDocument func(yamlread.Document)) ([]string, error) {
	var names []string
	for object, err := range objectsIn(files, onDocument) {
		if err != nil {
			return nil, err
		}
		if !isNamespace(object) {
			continue
		}
		var metadata metav1.ObjectMeta
		if err := json.Unmarshal(object.Value.Get("metadata").JSON(), &metadata); err != nil {
			return nil, fmt.Errorf("%s: %w", object.Locate(), err)
		}
		if _, known := n.known[metadata.Name]; !known {
			n.known[metadata.Name] = metadata
		}
		names = append(names, metadata.Name)
	}
	return names, nil
}

func isNamespace(object yamlread.Document) bool {
	gvk, err := kubeschema.KindOf(object.Value)
	return err == nil && gvk.GroupKind() == kubeschema.NamespaceKind
}

// learnInputs reads the Namespaces among the inputs, the first time that it is called.
func (n *fileNamespaces) learnInputs() error {
	inputs := n.unreadInputs
	n.unreadInputs = nil
	// The slips in the inputs are reported when the rules run on them, and must not be told twice.
	ignoreSlips := func(yamlread.Document) {}
	_, err := n.learn(inputs, ignoreSlips)
	return err
}

// Metadata implements engine.Namespaces.
func (n *fileNamespaces) Metadata(_ context.Context, name string) (*metav1.ObjectMeta, error) {
	if err := n.learnInputs(); err != nil {
		return nil, err
	}
	given, known := n.known[name]
	described := known || len(n.labels) > 0 || len(n.annotations) > 0
	if !described && !n.reported[name] {
		n.notes.UnknownNamespace(name)
		n.reported[name] = true
	}
	return &metav1.ObjectMeta{
		Name:        name,
		Labels:      overlay(given.Labels, n.labels, map[string]string{corev1.LabelMetadataName: name}),
		Annotations: overlay(given.Annotations, n.annotations),
	}, nil
}

// overlay merges maps into a new one. A later layer wins.
func overlay(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}
