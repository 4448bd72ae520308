package repair

import (
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// hint is what Kubernetes expects at a place: its type, and the key it is under.
type hint struct {
	*kubeschema.Type
	key string
}

// bareObject is the type of an object of which only the metadata is known.
var bareObject = reflect.TypeFor[metav1.PartialObjectMetadata]()

func hintFor(object *jsontree.Node, catalog *kubeschema.Catalog) hint {
	gvk := schema.FromAPIVersionAndKind(object.Get("apiVersion").Text(), object.Get("kind").Text())
	if gvk.Kind == "" {
		return hint{Type: kubeschema.Untyped}
	}
	kind := catalog.Kind(gvk.GroupKind())
	// A custom kind without its CRD is assumed to have a pod template in the usual place.
	// If the object has another sort of template there, only its metadata is known.
	lacksCRD := kind.Resource == ""
	hasOtherTemplate := kind.Pod(object) == nil && object.Get(kind.PodPath...).Get("spec") != nil
	if lacksCRD && hasOtherTemplate {
		return hint{Type: kubeschema.FromGo(bareObject)}
	}
	return hint{Type: kind.Version(gvk.Version).Type}
}

func (h hint) child(key string) hint {
	child := h.Child(key)
	// A custom kind may keep a template anywhere, but its labels and annotations are
	// always those of Kubernetes, even where no schema says so.
	isLabelsOrAnnotations := h.key == "metadata" && (key == "labels" || key == "annotations")
	if child.Shape == kubeschema.Any && isLabelsOrAnnotations {
		child = kubeschema.FromGo(bareObject).Child("metadata", key)
	}
	return hint{child, key}
}

func (h hint) item() hint { return hint{Type: h.Item()} }

// below returns the hint for a token of a pointer into parent, which may be missing.
func (h hint) below(parent *jsontree.Node, token string) hint {
	if parent.Kind() == jsontree.Array || (parent.IsNull() && h.Shape == kubeschema.List) {
		return h.item()
	}
	return h.child(token)
}

func (h hint) known() bool { return h.Shape != kubeschema.Any && !h.Guess }

func (h hint) isScalar() bool { return h.Shape != kubeschema.Any && !h.Shape.IsCollection() }

func (h hint) holdsScalars() bool { return h.Shape == kubeschema.Map && hint{Type: h.Elem}.isScalar() }

// takesPrefixedKey reports whether two tokens below a map with no schema read
// as one label key, as in podLabels/example.com/team.
func (h hint) takesPrefixedKey(tokens []string) bool {
	name := strings.ToLower(h.key)
	holdsLabels := strings.HasSuffix(name, "labels") || strings.HasSuffix(name, "annotations") || strings.HasSuffix(name, "selector")
	return holdsLabels && len(tokens) == 2 && strings.Contains(tokens[0], ".")
}
