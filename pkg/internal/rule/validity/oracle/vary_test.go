//go:build !unit

package oracle_test

import (
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// notFromSchema are the fields that get no value from their type alone.
var notFromSchema = []string{
	// The API server keeps these itself.
	"ObjectMeta.namespace", "ObjectMeta.uid", "ObjectMeta.resourceVersion", "ObjectMeta.generation", "ObjectMeta.selfLink",
	"ObjectMeta.creationTimestamp", "ObjectMeta.deletionTimestamp", "ObjectMeta.deletionGracePeriodSeconds", "ObjectMeta.managedFields",
	// These must name something that the cluster has, so only the topics give them values.
	"PodSpec.priorityClassName", "PodSpec.runtimeClassName", "PodSpec.serviceAccountName", "PodSpec.serviceAccount",
	"ServiceSpec.clusterIP", "ServiceSpec.clusterIPs", "ServiceSpec.ipFamilies", "ServiceSpec.ipFamilyPolicy",
	"ServiceSpec.healthCheckNodePort", "ServicePort.nodePort",
}

func drawableFields(t *kubeschema.Type) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Fields)), func(key string) bool {
		describesObject := t.Fields["metadata"] != nil && slices.Contains([]string{"apiVersion", "kind", "status"}, key)
		return describesObject || t.Unavailable[key] != "" || slices.Contains(notFromSchema, t.Name+"."+key)
	})
}

// vary changes one place in a value as its type suggests: it replaces a scalar, or
// adds or drops a field. That reaches the fields and the mistakes that no topic lists.
func (g *generator) vary(t *kubeschema.Type, value *jsontree.Node) *jsontree.Node {
	if items := slices.Clone(value.Items()); len(items) > 0 {
		i := g.IntN(len(items))
		if g.chance(15) {
			return jsontree.NewArray(append(items, g.vary(t.Item(), items[i]))...)
		}
		items[i] = g.vary(t.Item(), items[i])
		return jsontree.NewArray(items...)
	}
	if len(value.Members()) == 0 {
		return g.anyValue(t)
	}
	member := pick(g, value.Members())
	switch {
	case g.chance(20) || slices.Contains(notFromSchema, t.Name+"."+member.Key):
		return value.With(g.anyValue(t).Members()...)
	case len(value.Members()) > 1 && g.chance(20):
		return value.With(jsontree.Member{Key: member.Key})
	default:
		return value.With(jsontree.Member{Key: member.Key, Value: g.vary(t.Child(member.Key), member.Value)})
	}
}

// anyValue returns a small value of a type.
func (g *generator) anyValue(t *kubeschema.Type) *jsontree.Node {
	switch t.Shape {
	case kubeschema.Struct:
		fields := drawableFields(t)
		if len(fields) == 0 {
			return jsontree.NewObject()
		}
		key := pick(g, fields)
		return jsontree.NewObject(jsontree.Member{Key: key, Value: g.anyValue(t.Child(key))})
	case kubeschema.Map:
		key := pick(g, []string{"a", "app", "cpu", "example.com/a", "a b"})
		return jsontree.NewObject(jsontree.Member{Key: key, Value: g.anyValue(t.Elem)})
	case kubeschema.List:
		return jsontree.NewArray(g.anyValue(t.Elem))
	case kubeschema.Bool:
		return g.expand("@bool")
	case kubeschema.Int, kubeschema.Float:
		return g.expand("@anyInteger")
	case kubeschema.IntOrString:
		return g.expand("«@anyInteger|@anyString|@countOrPercent»")
	case kubeschema.Quantity:
		return g.expand("@anyQuantity")
	default:
		if t.Enum != nil && g.chance(80) {
			return jsontree.NewString(pick(g, t.Enum))
		}
		return g.expand("@anyString")
	}
}

// wellFormed reports whether a fragment is one that the rule language can express,
// whatever its values: each item has an identity of its own, and no field excludes another.
func wellFormed(t *kubeschema.Type, fragment *jsontree.Node) bool {
	identities := map[string]bool{}
	for _, item := range fragment.Items() {
		if !wellFormed(t.Item(), item) {
			return false
		}
		if t.Identity == nil {
			continue
		}
		lacks := func(key kubeschema.Key) bool { return !key.Optional && item.Get(key.Path...).IsNull() }
		if slices.ContainsFunc(t.Identity.Keys, lacks) || identities[t.Identity.Of(item)] {
			return false
		}
		identities[t.Identity.Of(item)] = true
	}
	for _, member := range fragment.Members() {
		if member.Value.IsNull() || isExcluded(t, fragment, member.Key) || !wellFormed(t.Child(member.Key), member.Value) {
			return false
		}
	}
	return true
}

func isExcluded(t *kubeschema.Type, fragment *jsontree.Node, key string) bool {
	discriminator := fragment.Get(kubeschema.Discriminator)
	if needs := t.Variants[key]; needs != "" && discriminator != nil && discriminator.Text() != needs {
		return true
	}
	return slices.ContainsFunc(t.Rivals(key), func(rival string) bool { return rival != key && fragment.Get(rival) != nil })
}
