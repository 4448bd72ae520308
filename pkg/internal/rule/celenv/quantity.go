package celenv

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"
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
