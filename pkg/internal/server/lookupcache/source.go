package lookupcache

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubefields "k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// objectName has the fields of an object's metadata that tell it from the others of its kind.
type objectName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// scope is the objects that a lookup could name. An empty namespace or name stands for any.
type scope struct {
	kind            kubeschema.GroupKind
	namespace, name string
}

// scopesOf returns the scopes that hold an object, the narrowest first.
func scopesOf(kind kubeschema.GroupKind, object objectName) [4]scope {
	return [...]scope{
		{kind: kind, namespace: object.Namespace, name: object.Name},
		{kind: kind, name: object.Name},
		{kind: kind, namespace: object.Namespace},
		{kind: kind},
	}
}

// answersFor reports whether some object is in both scopes, and scopesOf has s no later than other.
func (s scope) answersFor(other scope) bool {
	if s.kind != other.kind {
		return false
	}
	if other.name != "" {
		return s.name == other.name && (other.namespace == "" || s.namespace == other.namespace)
	}
	isOneNameEverywhere := s.name != "" && s.namespace == ""
	return other.namespace == "" || s.namespace == other.namespace || isOneNameEverywhere
}

// source is a scope, and where the API server has it.
type source struct {
	scope
	// kindName is the kind as a rule names it.
	kindName          string
	version, resource string
	namespaced        bool
}

func sourceOf(lookup *rule.Lookup) source {
	kind := lookup.Kind
	return source{
		scope:      scope{kind: kind.GroupKind, namespace: lookup.Namespace, name: lookup.Name},
		kindName:   kind.String(),
		version:    kind.Versions[0].Name,
		resource:   kind.Resource,
		namespaced: kind.Scope == kubeschema.Namespaced,
	}
}

// needsOf returns the sources of some lookups, each with the fields to keep. The engine asks
// once for an object that several rules look up, and the narrowest scope answers. So that
// scope also keeps what is read through the wider ones.
func needsOf(lookups []*rule.Lookup) map[source]*fields {
	read := map[source]*fields{}
	for _, lookup := range lookups {
		source := sourceOf(lookup)
		read[source] = union(read[source], fieldsOf(lookup))
	}
	needs := map[source]*fields{}
	for source := range read {
		for other, fields := range read {
			if source.answersFor(other.scope) {
				needs[source] = union(needs[source], fields)
			}
		}
	}
	return needs
}

// selection is some fields of the objects of a source.
type selection struct {
	source source
	fields *fields
}

// request begins a read of the source's resource. If only metadata is to be kept, it has the
// API server send no more than that, as an object of the kind metadataKind.
func (s *selection) request(client rest.Interface, namespace, metadataKind string) *rest.Request {
	prefix := []string{"/apis", s.source.kind.Group, s.source.version}
	if s.source.kind.Group == "" {
		prefix = []string{"/api", s.source.version}
	}
	accept := "application/json"
	if s.fields.onlyMetadata() {
		accept += ";as=" + metadataKind + ";g=meta.k8s.io;v=v1"
	}
	return client.Get().AbsPath(prefix...).NamespaceIfScoped(namespace, namespace != "").Resource(s.source.resource).
		SetHeader("Accept", accept).
		// A deprecated API would otherwise be logged at every read.
		WarningHandler(rest.NoWarnings{})
}

// The kinds as which the API server sends metadata alone.
const (
	metadataOfOne  = "PartialObjectMetadata"
	metadataOfList = "PartialObjectMetadataList"
)

// requestAll begins a list or a watch of the scope.
func (s *selection) requestAll(client rest.Interface, metadataKind string) *rest.Request {
	request := s.request(client, s.source.namespace, metadataKind)
	if s.source.name != "" {
		request.Param("fieldSelector", kubefields.OneTermEqualSelector(metav1.ObjectNameField, s.source.name).String())
	}
	return request
}
