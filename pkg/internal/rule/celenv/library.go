package celenv

import (
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
)

// Compatibility is the CEL version that a 1.34 API server accepts in a new
// expression. It lags by one release, so that a cluster can roll back.
var Compatibility = version.MajorMinor(1, 33)

var baseEnv = sync.OnceValues(func() (*cel.Env, error) {
	return environment.MustBaseEnvSet(Compatibility).NewExpressionsEnv().Extend(append(imageFunctions(), quantityFunctions()...)...)
})
