package kubeschema

import (
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// APIServer is what one cluster says about its built-in kinds. Whatever it leaves
// out is taken from the built-in schema, so the zero value stands for no cluster.
type APIServer struct {
	// Minor is the minor version of Kubernetes, or 0 if that is not known.
	Minor     int
	Documents map[schema.GroupVersion]*Document
	// DisabledGates are the feature gates that are known to be off.
	DisabledGates sets.Set[string]
}

// Equal reports whether both have the same version, documents and gates.
func (s APIServer) Equal(other APIServer) bool {
	return s.Minor == other.Minor &&
		maps.Equal(s.Documents, other.Documents) &&
		s.DisabledGates.Equal(other.DisabledGates)
}

// GroupVersions returns the documents that an APIServer needs in order to describe
// some kinds. A custom kind needs the core group's, for its pod template.
func GroupVersions(kinds []GroupKind) sets.Set[schema.GroupVersion] {
	needed := sets.New[schema.GroupVersion]()
	for gk := range sets.New(kinds...) {
		if !isBuiltin(gk) {
			needed.Insert(corev1.SchemeGroupVersion)
		}
		for _, r := range builtinResources {
			if r.groupKind() == gk {
				needed.Insert(schema.GroupVersion{Group: r.group, Version: r.version})
			}
		}
	}
	return needed
}

// clusterSchema is the built-in schema, corrected by what one APIServer says. It keeps
// the types that it has made, so that the kinds of a group version share them.
type clusterSchema struct {
	APIServer
	overlays map[*Document]*documentOverlay
	// customTemplate is made on first use.
	customTemplate *Type
}

func newClusterSchema(server APIServer) *clusterSchema {
	s := &clusterSchema{APIServer: server, overlays: map[*Document]*documentOverlay{}}
	for _, document := range server.Documents {
		s.overlays[document] = newDocumentOverlay(document, server.DisabledGates)
	}
	return s
}

// builtinKind returns a built-in kind as the cluster has it.
func (s *clusterSchema) builtinKind(gk GroupKind) *Kind {
	kind := builtinKind(gk)
	for i := range kind.Versions {
		version := &kind.Versions[i]
		gvk := gk.WithVersion(version.Name)
		if document := s.Documents[gvk.GroupVersion()]; document != nil {
			version.Type = s.overlays[document].overlayStruct(version.Type, document.modelOf(gvk))
		}
		if kind.HasPod {
			version.podTemplate = s.podTemplate(gvk.GroupVersion())
		}
	}
	return kind
}

// podTemplate returns the type of a pod template, as a group version's document has it.
func (s *clusterSchema) podTemplate(gv schema.GroupVersion) *Type {
	builtin := FromGo(reflect.TypeFor[corev1.PodTemplateSpec]())
	document := s.Documents[gv]
	if document == nil {
		return builtin
	}
	return s.overlays[document].overlayStruct(builtin, corev1.PodTemplateSpec{}.OpenAPIModelName())
}

// customPodTemplate returns the type of a custom kind's pod template. It has only the
// fields that this cluster's Pods have: the custom object could store any field, but
// the Pods that are made from it could not.
func (s *clusterSchema) customPodTemplate() *Type {
	if s.Documents[corev1.SchemeGroupVersion] == nil {
		return customPodTemplate()
	}
	if s.customTemplate == nil {
		s.customTemplate = asCustomTemplate(s.podTemplate(corev1.SchemeGroupVersion))
	}
	return s.customTemplate
}
