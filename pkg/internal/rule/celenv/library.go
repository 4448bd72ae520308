package celenv

import (
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
)

// Compatibility is the CEL version that a 1.34 API server accepts in a new
// expression. It lags by one release, so that a cluster can roll back.
var Compatibility = version.MajorMinor(1, 33)

var baseEnv = sync.OnceValues(func() (*cel.Env, error) {
	native := environment.MustBaseEnvSet(Compatibility).NewExpressionsEnv()
	return native.Extend(slices.Concat(
		extensions(native), imageFunctions(), quantityFunctions(), hashFunctions(), parseFunctions(),
	)...)
})

// extensions are those libraries of cel-go that the API server lacks. Each has a fixed
// version, so that an upgrade of cel-go brings in no function that costs.go does not know.
func extensions(native *cel.Env) []cel.EnvOption {
	return []cel.EnvOption{
		// A checked tree has no other trace of which macros an expression used.
		cel.EnableMacroCallTracking(),
		ext.Bindings(ext.BindingsVersion(0)),
		// The next version adds json.encode, whose spacing differs between builds. An
		// upgrade of kubegraft would then change what a rule writes.
		ext.Encoders(ext.EncodersVersion(0)),
		ext.Lists(ext.ListsVersion(2)),
		ext.Math(ext.MathVersion(2)),
		ext.Regex(ext.RegexVersion(0)),
		cel.ASTValidators(patternValidator{}, mixedNumbers{}),
		letLoopsShadowRegex(native),
		cel.Lib(ownCostsLibrary{}),
	}
}
