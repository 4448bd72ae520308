// Package celenv compiles and runs the CEL in rules, in the API server's own
// environment, with types from the schema.
package celenv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"k8s.io/utils/lru"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The variables of an expression.
const (
	Object          = "object"
	OldObject       = "oldObject"
	Pod             = "pod"
	Self            = "self"
	Request         = "request"
	NamespaceObject = "namespaceObject"
	RuleVariables   = "variables"
)

// Scope gives the types of the variables that depend on the kind and the step.
// A nil type leaves its variable undeclared.
type Scope struct {
	Object, Pod, Self *kubeschema.Type
	// Variables is the last of the rule's own variables that can be read.
	Variables *Declaration
}

// Expression is a checked CEL expression. It is safe for concurrent use.
type Expression struct {
	Source string
	// Checked is the syntax tree, with macros expanded and types resolved.
	Checked *cel.Ast
	// Reads are the parts of the variables that the expression mentions, and
	// all that is read by those of the rule's own among them.
	Reads []Read
	// AsksRegistries is set if the expression itself has a call that only a registry can answer.
	AsksRegistries bool

	program cel.Program
	// structs has the types behind the names of structs in the result's type.
	structs map[string]*kubeschema.Type
}

// IsOptional reports whether the expression gives an optional. A nil Expression does not.
func (e *Expression) IsOptional() bool {
	return e != nil && e.Checked.OutputType().TypeName() == types.OptionalType.TypeName()
}

// ResultType returns the type of the expression's result or, if that is an optional, of its value.
func (e *Expression) ResultType() *types.Type {
	if e.IsOptional() {
		return e.Checked.OutputType().Parameters()[0]
	}
	return e.Checked.OutputType()
}

// A rule for Workloads compiles each expression for seven kinds, and rules are
// compiled again on every reload. Most of that work is the same.
var (
	checkers    = lru.New(64)
	expressions = lru.New(1024)
)

type expressionKey struct {
	source string
	scope  Scope
}

// Compile checks an expression whose result is written where want describes.
// The result may be optional.
func Compile(source string, scope Scope, want *kubeschema.Type) (*Expression, error) {
	e, err := compile(source, scope)
	if err != nil {
		return nil, err
	}
	if result := e.ResultType(); !fits(result, want) {
		return nil, fmt.Errorf("want %s, but %q gives %s", want.Shape, source, cel.FormatCELType(result))
	}
	return e, nil
}

// CompileVariable checks an expression whose result may have any type.
func CompileVariable(source string, scope Scope) (*Expression, error) {
	e, err := compile(source, scope)
	if err == nil && partsOf(e.Checked.OutputType()) > maxTypeParts {
		return nil, errors.New("its type has too many maps and lists inside each other; wrap it in dyn()")
	}
	return e, err
}

// maxTypeParts keeps variables that each double the type of the last from taking hours to check.
const maxTypeParts = 100

func partsOf(t *cel.Type) int {
	parts := 1
	for _, parameter := range t.Parameters() {
		parts += partsOf(parameter)
	}
	return parts
}

// CompileName checks an expression that gives the name of an object. The result may be optional.
func CompileName(source string, scope Scope) (*Expression, error) {
	e, err := compile(source, scope)
	if err != nil {
		return nil, err
	}
	if result := e.ResultType(); result.Kind() != types.StringKind && result.Kind() != types.DynKind {
		return nil, fmt.Errorf("want a string, but %q gives %s", source, cel.FormatCELType(result))
	}
	return e, nil
}

// CompileCondition checks an expression that must be true or false.
func CompileCondition(source string, scope Scope) (*Expression, error) {
	e, err := compile(source, scope)
	if err != nil {
		return nil, err
	}
	if result := e.Checked.OutputType(); result.Kind() != types.BoolKind && result.Kind() != types.DynKind {
		return nil, fmt.Errorf("want a boolean, but %q gives %s", source, cel.FormatCELType(result))
	}
	return e, nil
}

func compile(source string, scope Scope) (*Expression, error) {
	base, err := baseEnv()
	if err != nil {
		return nil, err
	}
	parsed, issues := base.Parse(source)
	if issues.Err() != nil {
		return nil, explain(issues, nil)
	}
	reads := readsOf(parsed)
	scope = scope.narrow(reads)
	if cached, ok := expressions.Get(expressionKey{source, scope}); ok {
		return cached.(*Expression), nil
	}
	checker, err := checkerFor(base, scope)
	if err != nil {
		return nil, err
	}
	e, err := checker.compile(parsed)
	if err != nil {
		return nil, err
	}
	e.Source, e.Reads = source, throughVariables(reads, scope.Variables)
	expressions.Add(expressionKey{source, scope}, e)
	return e, nil
}

// narrow forgets the variables that are not used, so that more scopes are equal.
func (s Scope) narrow(reads []Read) (narrowed Scope) {
	if uses(reads, Object) || uses(reads, OldObject) {
		narrowed.Object = s.Object
	}
	if uses(reads, Pod) {
		narrowed.Pod = s.Pod
	}
	if uses(reads, Self) {
		narrowed.Self = s.Self
	}
	if uses(reads, RuleVariables) {
		narrowed.Variables = s.Variables
	}
	return narrowed
}

// checker is an environment for one scope.
type checker struct {
	// mutex guards types, which learns as expressions are checked.
	mutex sync.Mutex
	env   *cel.Env
	types *provider
}

func checkerFor(base *cel.Env, scope Scope) (*checker, error) {
	if cached, ok := checkers.Get(scope); ok {
		return cached.(*checker), nil
	}
	c := &checker{types: newProvider(base.CELTypeProvider())}
	options := []cel.EnvOption{cel.CustomTypeProvider(c.types)}
	for name, t := range map[string]*kubeschema.Type{
		Object: scope.Object, OldObject: scope.Object, Pod: scope.Pod, Self: scope.Self,
		Request: requestType(), NamespaceObject: namespaceType,
	} {
		if t != nil {
			options = append(options, cel.Variable(name, c.types.declare(t)))
		}
	}
	if scope.Variables != nil {
		c.types.variables = scope.Variables.all()
		options = append(options, cel.Variable(RuleVariables, variablesType))
	}
	options = append(options, declareRegistryFunctions()...)
	var err error
	if c.env, err = base.Extend(options...); err != nil {
		return nil, err
	}
	checkers.Add(scope, c)
	return c, nil
}

func (c *checker) compile(parsed *cel.Ast) (*Expression, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.types.hints)
	checked, issues := c.env.Check(parsed)
	if issues.Err() != nil {
		return nil, explain(issues, c.types.hints)
	}
	if err := checkQuantityCalls(checked); err != nil {
		return nil, err
	}
	// The options for loops come later, since they replace some of the calls that the first has replaced.
	options := slices.Concat([]cel.ProgramOption{refuseCostlyCalls(c.env), askRegistries()}, loopOptions(checked))
	program, err := c.env.Program(checked, options...)
	if err != nil {
		return nil, err
	}
	e := &Expression{Checked: checked, AsksRegistries: callsRegistry(checked), program: program}
	e.structs = c.types.structsIn(checked.OutputType())
	return e, nil
}

// explain puts CEL's issues on one line, in better words where hints has them.
func explain(issues *cel.Issues, hints map[string]string) error {
	const most = 3 // The later ones mostly follow from the first.
	var messages []string
	for _, issue := range issues.Errors()[:min(most, len(issues.Errors()))] {
		message := strings.TrimSuffix(issue.Message, " (in container '')")
		message = cmp.Or(hints[message], undeclaredHints[message], message)
		messages = append(messages, fmt.Sprintf("CEL %d:%d: %s", issue.Location.Line(), issue.Location.Column()+1, message))
	}
	return errors.New(strings.Join(messages, "; "))
}

var undeclaredHints = map[string]string{
	"undeclared reference to 'pod'":       "this kind has no pod",
	"undeclared reference to 'self'":      "self exists only in a step; use object or pod",
	"undeclared reference to 'variables'": "no variable is declared before this; see spec.variables",
	"undeclared reference to 'metadata'":  "metadata is not a variable; start from object, pod or self",
	"undeclared reference to 'spec'":      "spec is not a variable; start from object, pod or self",
}
