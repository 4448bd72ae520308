package celenv

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
)

// The functions that the macros math.greatest and math.least stand for.
const (
	mathGreatest = "math.@max"
	mathLeast    = "math.@min"
)

// mixedNumbers lets math.least(object.size, 5, 7.5) load. The macro makes a list of
// three or more arguments, and the API server's CEL wants a list's items to be of one type.
type mixedNumbers struct{}

func (mixedNumbers) Name() string { return "kubegraft.validator.math" }

func (mixedNumbers) Configure(config cel.MutableValidatorConfig) error {
	exempt, _ := config.GetOrDefault(cel.HomogeneousAggregateLiteralExemptFunctions, []string{}).([]string)
	return config.Set(cel.HomogeneousAggregateLiteralExemptFunctions, slices.Concat(exempt, []string{mathGreatest, mathLeast}))
}

func (mixedNumbers) Validate(*cel.Env, cel.ValidatorConfig, *ast.AST, *cel.Issues) {}
