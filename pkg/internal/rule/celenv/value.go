package celenv

import (
	"reflect"
	"strconv"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// adapter shows nodes to CEL without parsing more of them than CEL reads.
type adapter struct {
	// interrupt, during an evaluation, is closed when its time is up.
	interrupt <-chan struct{}
}

// toVal also stops an evaluation whose time is up. CEL itself does so only between
// the iterations of a loop, and not within a call such as the comparison of two long lists.
func (a *adapter) toVal(node *jsontree.Node) ref.Val {
	select {
	case <-a.interrupt:
		panic(interpreter.EvalCancelledError{Cause: interpreter.ContextCancelled})
	default:
	}
	switch node.Kind() {
	case jsontree.Bool:
		return types.Bool(node.Text() == "true")
	case jsontree.String:
		return types.String(node.Text())
	case jsontree.Number:
		if integer, err := strconv.ParseInt(node.Text(), 10, 64); err == nil {
			return types.Int(integer)
		}
		if unsigned, err := strconv.ParseUint(node.Text(), 10, 64); err == nil {
			return types.Uint(unsigned)
		}
		float, _ := strconv.ParseFloat(node.Text(), 64) // Out of range is infinity.
		return types.Double(float)
	case jsontree.Array:
		return listVal{types.NewDynamicList(a, node.Items())}
	case jsontree.Object:
		return mapVal{node, a}
	default:
		return types.NullValue
	}
}

// listVal hides the Fold method of CEL's list, which would bypass our adapter.
type listVal struct{ traits.Lister }

func (l listVal) IsZeroValue() bool { return l.Size() == types.IntZero }

// Add wraps the sum, which is the inner list itself if other is empty.
func (l listVal) Add(other ref.Val) ref.Val {
	sum := l.Lister.Add(other)
	if list, ok := sum.(traits.Lister); ok {
		return listVal{list}
	}
	return sum
}

func (a *adapter) NativeToValue(value any) ref.Val {
	if node, ok := value.(*jsontree.Node); ok {
		return a.toVal(node)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// mapVal is a JSON map in which, as everywhere in kubegraft, a null entry is absent.
type mapVal struct {
	node    *jsontree.Node
	adapter *adapter
}

func (m mapVal) Find(key ref.Val) (ref.Val, bool) {
	name, ok := key.(types.String)
	if !ok {
		return nil, false
	}
	value := m.node.Get(string(name))
	if value.IsNull() {
		return nil, false
	}
	return m.adapter.toVal(value), true
}

func (m mapVal) Get(key ref.Val) ref.Val {
	if value, found := m.Find(key); found {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

func (m mapVal) Contains(key ref.Val) ref.Val {
	_, found := m.Find(key)
	return types.Bool(found)
}

// Size and Iterator cost one unit each, so neither may copy the keys.
func (m mapVal) Size() ref.Val {
	size := types.IntZero
	for _, member := range m.node.Members() {
		if !member.Value.IsNull() {
			size++
		}
	}
	return size
}

func (m mapVal) Iterator() traits.Iterator { return &keyIterator{noKeys, m.node.Members()} }
func (m mapVal) Type() ref.Type            { return types.MapType }
func (m mapVal) Value() any                { return m }
func (m mapVal) IsZeroValue() bool         { return m.Size() == types.IntZero }

func (m mapVal) Equal(other ref.Val) ref.Val {
	if that, ok := other.(mapVal); ok && jsontree.Equal(m.node, that.node) {
		return types.True
	}
	return m.copied().Equal(other)
}

func (m mapVal) ConvertToNative(t reflect.Type) (any, error) { return m.copied().ConvertToNative(t) }
func (m mapVal) ConvertToType(t ref.Type) ref.Val            { return m.copied().ConvertToType(t) }

// copied returns CEL's own kind of map, for the operations that read every entry.
func (m mapVal) copied() traits.Mapper {
	entries := map[ref.Val]ref.Val{}
	for keys := m.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		entries[key] = m.Get(key)
	}
	return types.NewRefValMap(m.adapter, entries)
}

// keyIterator keeps the order of the document, so that results do not vary between calls.
type keyIterator struct {
	// Val is any of CEL's iterators, for the methods that nobody calls on one.
	ref.Val
	rest []jsontree.Member
}

var noKeys = types.NewStringList(types.DefaultTypeAdapter, nil).Iterator()

func (it *keyIterator) HasNext() ref.Val {
	for len(it.rest) > 0 && it.rest[0].Value.IsNull() {
		it.rest = it.rest[1:]
	}
	return types.Bool(len(it.rest) > 0)
}

func (it *keyIterator) Next() ref.Val {
	if it.HasNext() != types.True {
		return nil
	}
	key := it.rest[0].Key
	it.rest = it.rest[1:]
	return types.String(key)
}
