package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

type objectID struct {
	kind            kubeschema.GroupKind
	namespace, name string
}

// storedObjects are what the cluster is supposed to hold already.
type storedObjects struct {
	objects map[objectID]*jsontree.Node
	from    string
	taken   bool
}

// take returns the stored object, or nil if there is none.
func (s *storedObjects) take(id objectID) *jsontree.Node {
	s.taken = s.taken || s.objects[id] != nil
	return s.objects[id]
}

// checkTaken refuses to pass creates off as the update that was asked for.
func (s *storedObjects) checkTaken() error {
	if s.from != "" && !s.taken {
		return fmt.Errorf("%s: no object here has the kind, namespace and name of one in the input", s.from)
	}
	return nil
}

// readState reads the stored objects and the Namespaces, from the paths that are not empty.
func (o *offline) readState(ctx context.Context, stdin io.Reader, oldPath, namespacePath string) error {
	if namespacePath != "" {
		if err := o.readNamespaces(ctx, stdin, namespacePath); err != nil {
			return err
		}
	}
	var err error
	if o.optedOut, err = o.namespaces.optedOut(o.optOutLabel); err != nil {
		return err
	}
	if oldPath == "" {
		return nil
	}
	files, err := readManifests(ctx, stdin, oldPath)
	if err != nil {
		return err
	}
	return o.store(files)
}

// readNamespaces also takes a lone Namespace for that of objects that name none.
func (o *offline) readNamespaces(ctx context.Context, stdin io.Reader, path string) error {
	files, err := readManifests(ctx, stdin, path)
	if err != nil {
		return err
	}
	names, err := o.namespaces.learn(o.notes, files)
	switch {
	case err != nil:
		return err
	case len(names) == 0:
		return fmt.Errorf("%s: there is no Namespace object here", path)
	case len(names) == 1 && o.namespace == "":
		o.namespace = names[0]
	}
	return nil
}

// store makes an update of each request for one of the objects in files.
func (o *offline) store(files []*yamledit.File) error {
	o.stored = storedObjects{objects: map[objectID]*jsontree.Node{}, from: files[0].Name}
	for object, err := range objectsIn(o.notes, files...) {
		if err != nil {
			return err
		}
		placed, id, err := o.place(object.Value)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
		}
		if o.stored.objects[id] != nil {
			return fmt.Errorf("%s is stored twice; keep one copy among the old objects", object.Locate())
		}
		o.stored.objects[id] = placed
	}
	return nil
}

// fileNamespaces gives the engine the labels and annotations of namespaces.
type fileNamespaces struct {
	// inputs are searched for Namespace objects when a rule first asks.
	inputs []*yamledit.File
	known  map[string]metav1.ObjectMeta
	// labels and annotations are added to those of every namespace.
	labels, annotations map[string]string
	notes               io.Writer
}

// learn reads the Namespaces in files, and returns their names. What is already known stands.
func (n *fileNamespaces) learn(notes io.Writer, files []*yamledit.File) (names []string, err error) {
	if n.known == nil {
		n.known = map[string]metav1.ObjectMeta{}
	}
	for object, err := range objectsIn(notes, files...) {
		if err != nil {
			return nil, err
		}
		if gvk, _ := kubeschema.KindOf(object.Value); gvk.GroupKind() != kubeschema.NamespaceKind {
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

// learnInputs reads the Namespaces among the inputs, the first time that it is called.
func (n *fileNamespaces) learnInputs() error {
	inputs := n.inputs
	n.inputs = nil
	_, err := n.learn(io.Discard, inputs) // The inputs get their warnings when the rules run on them.
	return err
}

// Metadata implements engine.Namespaces.
func (n *fileNamespaces) Metadata(_ context.Context, name string) (*metav1.ObjectMeta, error) {
	if err := n.learnInputs(); err != nil {
		return nil, err
	}
	given, known := n.known[name]
	if !known && len(n.labels)+len(n.annotations) == 0 {
		fmt.Fprintf(n.notes, "note: a rule reads namespace %q, but no labels or annotations were given for it; use --namespace-file, or namespace.yaml in a test\n", name)
		n.known[name] = given
	}
	return &metav1.ObjectMeta{
		Name:        name,
		Labels:      overlay(given.Labels, n.labels, map[string]string{corev1.LabelMetadataName: name}),
		Annotations: overlay(given.Annotations, n.annotations),
	}, nil
}

func overlay(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}
