package celenv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// fits reports whether a result of this CEL type could be written where want
// describes. What only the value can tell is checked when there is one.
func fits(result *types.Type, want *kubeschema.Type) bool {
	is := func(shapes ...kubeschema.Shape) bool {
		return want.Shape == kubeschema.Any || want.Guess || slices.Contains(shapes, want.Shape)
	}
	switch result.Kind() {
	case types.DynKind, types.TypeParamKind:
		return true
	case types.BoolKind:
		return is(kubeschema.Bool, kubeschema.String)
	case types.IntKind, types.UintKind:
		return is(kubeschema.Int, kubeschema.Float, kubeschema.String, kubeschema.Quantity, kubeschema.IntOrString)
	case types.DoubleKind:
		return is(kubeschema.Float, kubeschema.Quantity)
	case types.StringKind:
		return is(kubeschema.String, kubeschema.Quantity, kubeschema.IntOrString)
	case types.ListKind:
		return is(kubeschema.List) && fits(result.Parameters()[0], want.Item())
	case types.MapKind:
		return is(kubeschema.Struct, kubeschema.Map) && (want.Elem == nil || fits(result.Parameters()[1], want.Elem))
	case types.StructKind:
		if IsQuantity(result) {
			// A CRD describes a quantity as an integer or a string.
			return is(kubeschema.Quantity, kubeschema.String, kubeschema.IntOrString)
		}
		return is(kubeschema.Struct, kubeschema.Map) && strings.HasPrefix(result.TypeName(), "object(")
	default:
		return false
	}
}

// toNode converts a result, and charges for its size: a cheap expression can
// repeat a large value many times.
func toNode(value ref.Val, budget *Budget) (*jsontree.Node, error) {
	if err := budget.spend(4); err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case types.Bool:
		return jsontree.NewBool(bool(value)), nil
	case types.Int:
		return jsontree.NewInt(int64(value)), nil
	case types.Uint, types.Double:
		return jsontree.FromValue(value.Value())
	case types.String:
		return jsontree.NewString(string(value)), budget.spend(uint64(len(value)))
	case types.Null:
		return nil, errors.New("the result holds null; an empty optional writes nothing")
	case traits.Mapper:
		return mapToNode(value, budget)
	case traits.Lister:
		return listToNode(value, budget)
	default:
		if quantity, ok := value.Value().(*resource.Quantity); ok {
			return quantityToNode(*quantity)
		}
		return nil, fmt.Errorf("the result holds %s, which is not JSON", value.Type().TypeName())
	}
}

func listToNode(value traits.Lister, budget *Budget) (*jsontree.Node, error) {
	var items []*jsontree.Node
	for values := value.Iterator(); values.HasNext() == types.True; {
		item, err := toNode(values.Next(), budget)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return jsontree.NewArray(items...), nil
}

func mapToNode(value traits.Mapper, budget *Budget) (*jsontree.Node, error) {
	var members []jsontree.Member
	for keys := value.Iterator(); keys.HasNext() == types.True; {
		key, ok := keys.Next().(types.String)
		if !ok {
			return nil, errors.New("the result holds a key that is not a string")
		}
		node, err := toNode(value.Get(key), budget)
		keyErr := budget.spend(uint64(len(key)))
		if err := cmp.Or(err, keyErr); err != nil {
			return nil, err
		}
		members = append(members, jsontree.Member{Key: string(key), Value: node})
	}
	// CEL's own maps have no order. The keys are sorted, so that a patch does not vary between calls.
	slices.SortFunc(members, func(a, b jsontree.Member) int { return strings.Compare(a.Key, b.Key) })
	return jsontree.NewObject(members...), nil
}
