package celenv

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// numberOverload starts the IDs of the overloads below.
const numberOverload = "number_"

// quantityFunctions let quantity() read `cpu: 2`. The API server has made that a
// string by the time a policy sees it, but in a manifest or a rule it is a number.
func quantityFunctions() []cel.EnvOption {
	var options []cel.EnvOption
	for _, t := range []*cel.Type{cel.IntType, cel.DoubleType} {
		id := numberOverload + t.String()
		parameters := []*cel.Type{t}
		toQuantity := cel.Overload(id+"_to_quantity", parameters, apiservercel.QuantityType, cel.UnaryBinding(numberToQuantity))
		isQuantity := cel.Overload(id+"_is_quantity", parameters, cel.BoolType, cel.UnaryBinding(numberIsQuantity))
		options = append(options, cel.Function("quantity", toQuantity), cel.Function("isQuantity", isQuantity))
	}
	return options
}

func numberToQuantity(number ref.Val) ref.Val {
	q, err := resource.ParseQuantity(fmt.Sprint(number))
	if err != nil {
		return types.WrapErr(err)
	}
	return apiservercel.Quantity{Quantity: &q}
}

func numberIsQuantity(number ref.Val) ref.Val {
	return types.Bool(!types.IsError(numberToQuantity(number)))
}

// checkQuantityCalls refuses a call whose argument can only be a number, such as
// quantity(2), as the API server does. The overloads for numbers are meant only for a
// field that may hold either a number or a string.
func checkQuantityCalls(checked *cel.Ast) error {
	for _, reference := range checked.NativeRep().ReferenceMap() {
		if ids := reference.OverloadIDs; len(ids) == 1 && strings.HasPrefix(ids[0], numberOverload) {
			return errors.New("quantity and isQuantity want a string")
		}
	}
	return nil
}

// IsQuantity reports whether a type is that of what quantity() gives.
func IsQuantity(t *types.Type) bool { return t.TypeName() == apiservercel.QuantityType.TypeName() }

// quantityToNode spells a quantity as the API server stores it. That spelling is wrong for
// some that are larger than Kubernetes allows: 1000E would lose its suffix, and become 1.
func quantityToNode(quantity resource.Quantity) (*jsontree.Node, error) {
	if !quantity.IsZero() && math.Abs(quantity.AsApproximateFloat64()) > math.MaxInt64 {
		return nil, errors.New("the result holds a quantity beyond 2^63")
	}
	return jsontree.NewString(quantity.String()), nil
}

// quantityForm splits a text that may be a quantity into its digits and, if it has one, its exponent.
var quantityForm = regexp.MustCompile(`^[-+]?([0-9.]*)(?:[eE]([-+]?[0-9]+)|[a-zA-Z]{0,2})$`)

// quantityCost goes by how many digits a quantity has when it is written out. Rounding
// 1e-999999999, or adding anything to 1e999999999, would take hours.
func quantityCost(args []ref.Val) int {
	const digitPairsPerUnit = 100_000
	mantissa, exponent := measureQuantity(textOf(args[0]))
	digits := mantissa + max(exponent, -exponent)
	return digits * digits / digitPairsPerUnit
}

// isQuantityCost spares what the parser does not write out: a short number with a large exponent.
func isQuantityCost(args []ref.Val) int {
	const int64Digits = 18
	if mantissa, exponent := measureQuantity(textOf(args[0])); mantissa <= int64Digits && exponent >= 0 && exponent < math.MaxInt32 {
		return 0
	}
	return quantityCost(args)
}

// measureQuantity gives zeros for a text that is not a quantity. An exponent stops at the limits of an int32.
func measureQuantity(text string) (mantissaDigits, exponent int) {
	parts := quantityForm.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0
	}
	parsed, _ := strconv.ParseInt(parts[2], 10, 32)
	return len(parts[1]), int(parsed)
}
