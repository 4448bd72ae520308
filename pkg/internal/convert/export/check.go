package export

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// nativeEnv is the environment in which an API server compiles a policy's variables.
var nativeEnv = sync.OnceValues(func() (*cel.Env, error) {
	var options []cel.EnvOption
	for _, name := range []string{celenv.Object, celenv.OldObject, celenv.Request, celenv.NamespaceObject, "variables"} {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return environment.MustBaseEnvSet(celenv.Compatibility).NewExpressionsEnv().Extend(options...)
})

// longestExpression is the API server's limit, in characters.
const longestExpression = 100_000

var errTooLong = fmt.Errorf("its CEL would be longer than the API server's limit of %d characters; compute or remove a smaller part", longestExpression)

// sources lays expressions out and checks them. The policies for workloads have many in common.
type sources map[[2]string]string

// of returns the text of a variable, once it is sure that an API server will take it.
func (s sources) of(v variable) (text string, err error) {
	key := [2]string{v.comment, v.value.text}
	if s[key] == "" {
		s[key], err = source(v)
	}
	return s[key], err
}

var indentation = regexp.MustCompile(`\n +`)

func source(v variable) (string, error) {
	if len(v.value.text) > longestExpression {
		return "", errTooLong
	}
	text, err := format(v.value)
	if err != nil {
		return "", err
	}
	if v.comment != "" {
		text = "// " + v.comment + "\n" + text
	}
	if len(text) > longestExpression {
		text = indentation.ReplaceAllString(text, "\n")
	}
	if len(text) > longestExpression {
		return "", errTooLong
	}
	if v.repeat {
		return text, nil
	}
	env, err := nativeEnv()
	if err != nil {
		return "", err
	}
	// Type checking takes time that grows with the square of the length, and only a rule's own CEL can fail it.
	parsed, issues := env.Parse(text)
	if issues.Err() == nil && v.origin.rule != nil {
		_, issues = env.Check(parsed)
	}
	if issues.Err() != nil {
		return "", errors.New("the API server would not compile it: " + issues.Errors()[0].Message)
	}
	return text, nil
}
