package offline

import (
	"cmp"
	"context"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// State stands in for what a cluster would hold already. The zero value is an empty cluster.
type State struct {
	// OldPath, if not empty, is a file or directory of stored objects. The request
	// for an object that has one there is an UPDATE.
	OldPath string
	// NamespacePath, if not empty, is a file or directory of Namespace objects.
	NamespacePath string
	// Sources are what rules can read. Where two have the same object or image, the earlier one
	// wins. They all give way to NamespacePath, and the inputs give way to them.
	Sources []Sources
	// Stdin is read for a path that is StdinPath.
	Stdin io.Reader
	// DefaultNamespace is that of objects that name none. If it is empty, they go
	// to the Namespace at NamespacePath if there is just one, and else to "default".
	DefaultNamespace string
	// NamespaceLabels and NamespaceAnnotations are added to those of every namespace.
	NamespaceLabels, NamespaceAnnotations map[string]string
}

// Sources are the paths of files and directories.
type Sources struct {
	// Objects are what lookups find. A Namespace among them is also that of its objects.
	Objects []string
	// Images have what a registry would say of each image.
	Images []string
}

// readState reads the Namespaces first, because they may settle the namespace of other objects that name none.
func (m *Mutator) readState(ctx context.Context, inputs []*yamledit.File, state State) error {
	m.objects = &fileObjects{
		catalog:    m.rules.Catalog(),
		inputFiles: inputs,
		inputs:     objectIndex{},
		inputKinds: sets.New[kubeschema.GroupKind](),
		notes:      m.options.Notes,
		lookedUp:   sets.New[objectID](),
	}
	m.namespaces = &fileNamespaces{
		objects:     m.objects,
		labels:      state.NamespaceLabels,
		annotations: state.NamespaceAnnotations,
		notes:       m.options.Notes,
		reported:    map[string]bool{},
	}
	m.images = &fileImages{registries: m.options.Registries}

	if state.NamespacePath != "" {
		if err := m.readNamespaces(ctx, state.Stdin, state.NamespacePath); err != nil {
			return err
		}
	}
	m.objects.defaultNamespace = cmp.Or(m.defaultNamespace, metav1.NamespaceDefault)
	for _, sources := range state.Sources {
		if err := m.readObjects(ctx, state.Stdin, sources.Objects); err != nil {
			return err
		}
		if err := m.images.read(ctx, state.Stdin, sources.Images); err != nil {
			return err
		}
	}
	if err := m.namespaces.learnOptOuts(m.options.OptOutLabel); err != nil {
		return err
	}
	if state.OldPath != "" {
		return m.readOldObjects(ctx, state.Stdin, state.OldPath)
	}
	return nil
}

func (m *Mutator) readNamespaces(ctx context.Context, stdin io.Reader, path string) error {
	files, err := ReadManifests(ctx, stdin, path)
	if err != nil {
		return err
	}
	namespaces := objectIndex{}
	var names []string
	for object, err := range objectsIn(files, m.reportSlips) {
		if err != nil {
			return err
		}
		gvk, err := kubeschema.KindOf(object.Value)
		if err != nil || gvk.GroupKind() != kubeschema.NamespaceKind {
			continue
		}
		namespace, err := m.objects.describe(object, gvk)
		if err != nil {
			return err
		}
		namespaces.add(namespace)
		names = append(names, namespace.id.name)
	}
	if len(names) == 0 {
		return fmt.Errorf("%s: there is no Namespace object here", path)
	}
	if len(names) == 1 && m.defaultNamespace == "" {
		m.defaultNamespace = names[0]
	}
	m.objects.given = append(m.objects.given, namespaces)
	return nil
}

// readObjects takes a file with no object in it, which is how a test says that nothing is there.
func (m *Mutator) readObjects(ctx context.Context, stdin io.Reader, paths []string) error {
	files, err := ReadManifests(ctx, stdin, paths...)
	if err != nil {
		return err
	}
	index := objectIndex{}
	for document, err := range objectsIn(files, m.reportSlips) {
		if err != nil {
			return err
		}
		if isKustomizationFile(document) {
			continue
		}
		gvk, err := kubeschema.KindOf(document.Value)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", document.File, document.Line, err)
		}
		m.warnOfUnknownKind(document, gvk.GroupKind())
		object, err := m.objects.describe(document, gvk)
		if err != nil {
			return err
		}
		if object.id.name == "" {
			m.options.Notes.Warning(object.place, "no lookup can find an object that has no metadata.name")
			continue
		}
		if err := index.add(object).checkUnrivalled(); err != nil {
			return err
		}
	}
	m.objects.given = append(m.objects.given, index)
	return nil
}

func (m *Mutator) reportSlips(document yamlread.Document) { ReportSlips(m.options.Notes, document) }
