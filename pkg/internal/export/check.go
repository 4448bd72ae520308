package export

import (
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/apiserver/pkg/cel/mutation"

	"github.com/kubegraft/kubegraft/pkg/internal/expr"
)

// nativeEnv is the environment in which an API server compiles a policy.
var nativeEnv = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{common.ResolverEnvOption(&mutation.DynamicTypeResolver{}), library.JSONPatch()}
	for _, name := range []string{expr.Object, expr.OldObject, expr.Request, expr.NamespaceObject, "variables"} {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return environment.MustBaseEnvSet(expr.Compatibility).NewExpressionsEnv().Extend(options...)
})

// longestExpression is the API server's limit, in characters.
const longestExpression = 100_000

var errTooLong = fmt.Errorf("its CEL would be longer than the API server's limit of %d characters; compute or remove a smaller part", longestExpression)

// sources lays expressions out and checks them. The policies for workloads have many in common.
type sources map[string]string

// of returns the text of a variable, once it is sure that an API server will take it.
func (s sources) of(v variable) (text string, err error) {
	if text = s[v.value.text]; text == "" {
		if text, err = source(v); err != nil {
			return "", err
		}
		s[v.value.text] = text
	}
	if v.comment != "" {
		text = "// " + v.comment + "\n" + text
	}
	if len(text) > longestExpression {
		return "", errTooLong
	}
	return text, nil
}

func source(v variable) (string, error) {
	if len(v.value.text) > longestExpression {
		return "", errTooLong
	}
	text, err := format(v.value)
	if err != nil || v.repeat {
		return text, err
	}
	if len(text) > longestExpression {
		return "", errTooLong
	}
	env, err := nativeEnv()
	if err != nil {
		return "", err
	}
	if _, issues := env.Compile(text); issues.Err() != nil {
		return "", errors.New("the API server would not compile it: " + issues.Errors()[0].Message)
	}
	return text, nil
}
