package celenv

import (
	"math/bits"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// ownCosts has the functions that the API server lacks, and whose work grows with their
// arguments. A call is refused if this cost alone is over the limit, and is otherwise charged it.
//
// cel-go's costs will not do. It has none for some of these functions, it counts the
// items of a list but not their size, and it charges one unit for sorting a list of unknown type.
//
// An argument may be an error, or of the wrong type. The call then fails by itself.
var ownCosts = map[string]func(args []ref.Val) int{
	"base64.decode":         scanCost,
	"base64.encode":         scanCost,
	"sha256":                scanCost,
	OwnFunctions + "path":   func(args []ref.Val) int { return len(textOf(args[0])) },
	parseJSON:               jsonCost,
	parseYAML:               yamlCost,
	regexExtract:            extractCost,
	regexExtractAll:         extractAllCost,
	regexReplace:            regexReplaceCost,
	"lists.range":           rangeCost,
	mathGreatest:            itemsCost,
	mathLeast:               itemsCost,
	"reverse":               itemsCost,
	"slice":                 sliceCost,
	"flatten":               flattenCost,
	"distinct":              distinctCost,
	"sort":                  sortCost,
	"@sortByAssociatedKeys": sortCost,
}

// overLimit stands for any cost that is too high. Counting stops there.
const overLimit = ExpressionCostLimit + 1

// bytesPerUnit is CEL's rate for reading or writing text.
const bytesPerUnit = 10

func scanCost(args []ref.Val) int { return weightOf(args[0]) }

func itemsCost(args []ref.Val) int { return sizeOf(args[0]) }

func rangeCost(args []ref.Val) int { return countOf(args[0]) }

func sliceCost(args []ref.Val) int {
	start, _ := args[1].(types.Int)
	end, _ := args[2].(types.Int)
	return min(countOf(end-start), sizeOf(args[0]))
}

// sortCost is that of comparing the keys, which are the last argument.
func sortCost(args []ref.Val) int {
	keys := args[len(args)-1]
	return weightOf(keys) * bits.Len(uint(sizeOf(keys)))
}

// distinctCost is that of comparing each item with all those before it.
func distinctCost(args []ref.Val) int {
	return weightOf(args[0]) * sizeOf(args[0]) / 2
}

// flattenCost counts an item once for each list that it is copied into.
func flattenCost(args []ref.Val) int {
	depth := 1
	if len(args) > 1 {
		depth = countOf(args[1])
	}
	cost := 0
	var visit func(value ref.Val, level int)
	visit = func(value ref.Val, level int) {
		list, isList := value.(traits.Lister)
		if !isList {
			return
		}
		cost += sizeOf(list) * (level + 1)
		if level == depth {
			return
		}
		for items := list.Iterator(); cost < overLimit && items.HasNext() == types.True; {
			visit(items.Next(), level+1)
		}
	}
	visit(args[0], 0)
	return cost
}

// weightOf is the cost of reading all of a value: a unit for each value in it, and more for long text.
func weightOf(value ref.Val) int {
	weight := 0
	var visit func(ref.Val)
	visit = func(value ref.Val) {
		weight++
		switch value := value.(type) {
		case types.String:
			weight += len(value) / bytesPerUnit
		case types.Bytes:
			weight += len(value) / bytesPerUnit
		case *types.Optional:
			if value.HasValue() {
				visit(value.GetValue())
			}
		case traits.Mapper:
			for keys := value.Iterator(); weight < overLimit && keys.HasNext() == types.True; {
				key := keys.Next()
				visit(key)
				visit(value.Get(key))
			}
		case traits.Lister:
			for items := value.Iterator(); weight < overLimit && items.HasNext() == types.True; {
				visit(items.Next())
			}
		}
	}
	visit(value)
	return weight
}

// countOf returns an integer argument, within the range in which it makes a difference to a cost.
func countOf(value ref.Val) int {
	count, _ := value.(types.Int)
	return int(min(max(count, 0), overLimit))
}

// textOf returns a string argument, or "" for any other.
func textOf(value ref.Val) string {
	text, _ := value.(types.String)
	return string(text)
}
