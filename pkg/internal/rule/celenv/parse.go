package celenv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// The functions that parse text have the names that Kyverno gives them.
const (
	parseJSON = "json.unmarshal"
	parseYAML = "yaml.parse"
)

// These start the functions' errors. What follows may quote the text.
const (
	notJSON = "cannot read the text as JSON"
	notYAML = "cannot read the text as YAML"
)

func parseFunctions() []cel.EnvOption {
	return []cel.EnvOption{
		parseFunction(parseJSON, notJSON, readJSON),
		parseFunction(parseYAML, notYAML, yamlread.ReadEmbedded),
	}
}

func parseFunction(name, failure string, read func([]byte) (*jsontree.Node, error)) cel.EnvOption {
	binding := cel.UnaryBinding(func(text ref.Val) ref.Val {
		node, err := read([]byte(textOf(text)))
		if err != nil {
			return types.NewErr("%s: %.200s", failure, err)
		}
		return parsedText{types.NullValue, node}
	})
	return cel.Function(name, cel.Overload(name+"_string", []*cel.Type{cel.StringType}, cel.DynType, binding))
}

func readJSON(text []byte) (*jsontree.Node, error) {
	node, err := jsontree.Parse(text)
	if err != nil {
		return nil, err
	}
	if nestsDeeper(node, yamlread.MaxDepth) {
		return nil, fmt.Errorf("maps and lists nest more than %d deep", yamlread.MaxDepth)
	}
	return node, nil
}

func nestsDeeper(node *jsontree.Node, levels int) bool {
	if levels < 0 {
		return true
	}
	isTooDeep := func(child *jsontree.Node) bool { return nestsDeeper(child, levels-1) }
	return slices.ContainsFunc(node.Items(), isTooDeep) ||
		slices.ContainsFunc(node.Members(), func(member jsontree.Member) bool { return isTooDeep(member.Value) })
}

// jsonCost goes mostly by the values, which take the memory. One may start after each comma or bracket.
func jsonCost(args []ref.Val) int {
	text := textOf(args[0])
	values := strings.Count(text, ",") + strings.Count(text, "[") + strings.Count(text, "{")
	return len(text)/4 + 15*values
}

// yamlCost goes by the bytes, since any two of them can be a value. Aliases can repeat values.
func yamlCost(args []ref.Val) int {
	text := textOf(args[0])
	cost := 4 * len(text)
	if strings.Contains(text, "*") {
		cost += yamlread.EmbeddedAliasValues
	}
	return cost
}

// parsedText carries a tree from a function's binding to its parseCall. No expression sees one.
type parsedText struct {
	ref.Val
	node *jsontree.Node
}

// parseCall shows a parsed tree to CEL as the object is shown, through the evaluator's
// adapter, which stops work on it when the time is up. A binding cannot reach the evaluator.
type parseCall struct{ interpreter.InterpretableCall }

func (c *parseCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	result := c.InterpretableCall.Exec(frame)
	if parsed, ok := result.(parsedText); ok {
		return activationOf(frame).evaluator.values().toVal(parsed.node)
	}
	return result
}

func (c *parseCall) Eval(input interpreter.Activation) ref.Val {
	return c.Exec(interpreter.AsFrame(input))
}

// adaptParsedText returns any other call as it is.
func adaptParsedText(call interpreter.InterpretableCall) interpreter.InterpretableCall {
	if call.Function() == parseJSON || call.Function() == parseYAML {
		return &parseCall{call}
	}
	return call
}
