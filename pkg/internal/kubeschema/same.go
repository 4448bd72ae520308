package kubeschema

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Same reports whether the API server, if it were sent value, would store stored. It
// knows that zero values are dropped, defaults filled in, and quantities rewritten.
func (t *Type) Same(value, stored *jsontree.Node) bool {
	switch {
	case jsontree.Equal(value, stored):
		return true
	case value.IsNull() || stored.IsNull():
		return value.IsNull() && stored.IsNull()
	case value.IsScalar() && stored.IsScalar():
		return t.sameScalar(value, stored)
	case value.Kind() != stored.Kind():
		return false
	case value.Kind() == jsontree.Array:
		return slices.EqualFunc(value.Items(), stored.Items(), t.Item().Same)
	}
	value = t.withRequestsFromLimits(value)
	if t.IsContainer() && stored.Get(pullPolicy) != nil {
		value = t.withPullPolicy(value)
	}
	if t.Model == reflect.TypeFor[corev1.ServicePort]() && t.Drops("nodePort", value.Get("nodePort")) {
		// The API server allocates one, and keeps it when an update has none.
		value = value.With(jsontree.Member{Key: "nodePort", Value: stored.Get("nodePort")})
	}
	for _, m := range value.Members() {
		if !t.SameField(m.Key, m.Value, stored.Get(m.Key)) {
			return false
		}
	}
	for _, m := range stored.Members() {
		if value.Get(m.Key) == nil && !t.SameField(m.Key, nil, m.Value) {
			return false
		}
	}
	return true
}

// SameField is Same for the values of one key, either of which may be absent.
func (t *Type) SameField(key string, value, stored *jsontree.Node) bool {
	field := t.Fields[key]
	switch {
	case field != nil && field.Alias:
		// The API server overwrites it, whatever is sent.
		return true
	case stored == nil && field != nil && IsEmptyMap(value) && IsEmptyMap(field.Default) && !field.Conditional:
		// The struct is there in any case, though an old object from a file may not show it.
		return true
	case !t.Drops(key, value):
		return t.Child(key).Same(value, stored)
	case t.Drops(key, stored):
		return true
	default:
		return field != nil && field.mayBeFilledWith(stored)
	}
}

// mayBeFilledWith reports whether the API server could have given an absent field this value.
func (f *Field) mayBeFilledWith(stored *jsontree.Node) bool {
	switch {
	case !f.Defaulted:
		return f.FillsZero && IsZero(stored)
	case f.Default != nil:
		return f.Type.Same(f.Default, stored)
	default:
		// The default depends on the object, so any value could be it. But a conditional
		// default is not assumed, or no removal of the field would ever count as a change.
		return !f.Conditional
	}
}

// withRequestsFromLimits gives the resources of a Pod, though not those of a
// template, a request for each limit that has none, as the API server does.
func (t *Type) withRequestsFromLimits(resources *jsontree.Node) *jsontree.Node {
	if t.Model != reflect.TypeFor[corev1.ResourceRequirements]() {
		return resources
	}
	if requests := t.Fields["requests"]; requests == nil || !requests.Defaulted {
		return resources
	}
	for _, limit := range resources.Get("limits").Members() {
		if resources.Get("requests", limit.Key).IsNull() {
			resources = resources.Put([]string{"requests", limit.Key}, limit.Value)
		}
	}
	return resources
}

const pullPolicy = "imagePullPolicy"

// withPullPolicy gives a container that has no pull policy the one that the API server chooses for its image.
func (t *Type) withPullPolicy(container *jsontree.Node) *jsontree.Node {
	if field := t.Fields[pullPolicy]; field == nil || !field.Defaulted || container.Get(pullPolicy).Text() != "" {
		return container
	}
	policy := corev1.PullIfNotPresent
	if image, err := reference.ParseNormalizedNamed(container.Get("image").Text()); err == nil {
		if tagged, ok := reference.TagNameOnly(image).(reference.Tagged); ok && tagged.Tag() == "latest" {
			policy = corev1.PullAlways
		}
	}
	return container.With(jsontree.Member{Key: pullPolicy, Value: jsontree.NewString(string(policy))})
}

// sameScalar compares two scalars that are not written alike.
func (t *Type) sameScalar(a, b *jsontree.Node) bool {
	if t.Shape == Quantity {
		return t.sameQuantity(a, b)
	}
	if a.Kind() != jsontree.Number || b.Kind() != jsontree.Number {
		return false
	}
	// Two large integers that differ could be equal as floats.
	if a.IsInteger() && b.IsInteger() {
		return false
	}
	x, errX := strconv.ParseFloat(a.Text(), 64)
	y, errY := strconv.ParseFloat(b.Text(), 64)
	return errX == nil && errY == nil && x == y
}

func (t *Type) sameQuantity(a, b *jsontree.Node) bool {
	x, okX := ParseQuantity(a)
	y, okY := ParseQuantity(b)
	if t.RoundsUp {
		x.RoundUp(resource.Milli)
		y.RoundUp(resource.Milli)
	}
	return okX && okY && x.Cmp(y) == 0
}
