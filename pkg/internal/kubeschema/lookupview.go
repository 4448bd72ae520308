package kubeschema

import (
	"reflect"
	"sync"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Secret is all that a lookup shows of one. Its annotations are left out too,
// because kubectl apply keeps a copy of the data in one.
type Secret struct {
	Metadata SecretMetadata `json:"metadata"`
}

// SecretMetadata is the metadata of a Secret.
type SecretMetadata struct {
	Name            string            `json:"name"`
	Labels          map[string]string `json:"labels,omitempty"`
	ResourceVersion string            `json:"resourceVersion,omitempty"`
}

var secretView = sync.OnceValue(func() *Type { return FromGo(reflect.TypeFor[Secret]()) })

// LookupType returns the type of what a lookup shows of the kind.
func (k *Kind) LookupType() *Type {
	if k.GroupKind == SecretKind {
		return secretView()
	}
	return k.Versions[0].Type
}

// LookupView returns what a lookup shows of an object.
func LookupView(kind GroupKind, object *jsontree.Node) *jsontree.Node {
	if kind != SecretKind {
		return object
	}
	var shown []jsontree.Member
	for _, member := range object.Get("metadata").Members() {
		if secretView().Child("metadata").Fields[member.Key] != nil {
			shown = append(shown, member)
		}
	}
	return jsontree.NewObject(jsontree.Member{Key: "metadata", Value: jsontree.NewObject(shown...)})
}

// NamesAreSubdomains reports whether every name of the kind is known to be a DNS subdomain. A Role's, for one, need not be.
func (k *Kind) NamesAreSubdomains() bool {
	return k.Group == "apps" || k.Group == "batch" || k.Group == "" && k.Kind != "Event"
}
