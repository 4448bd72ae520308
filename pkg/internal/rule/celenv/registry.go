package celenv

import (
	"maps"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// ImagePart is something about an image that only its registry knows.
type ImagePart uint8

// The parts of an image.
const (
	ImageDigest ImagePart = iota
	ImageLabels
	ImageAnnotations
)

// ImageQuery asks for one part of an image.
type ImageQuery struct {
	// Reference has a host, and a tag or a digest.
	Reference string
	Part      ImagePart
}

// ImageAnswer is a registry's answer to an ImageQuery.
type ImageAnswer struct {
	Digest string
	// Values are the labels or the annotations.
	Values map[string]string
	Err    error
}

// Registry knows the answers that an evaluation may need.
type Registry interface {
	// Answer returns false if the answer is not known yet. The evaluation then goes on with
	// an empty one, and its result is of no use but to have raised the other queries.
	Answer(ImageQuery) (answer ImageAnswer, known bool)
}

// registryFunctions has the part of an image that each function asks for.
var registryFunctions = map[string]ImagePart{
	OwnFunctions + "resolve":     ImageDigest,
	OwnFunctions + "labels":      ImageLabels,
	OwnFunctions + "annotations": ImageAnnotations,
}

// declareRegistryFunctions gives them no binding, since that could not reach the evaluator. See askRegistries.
func declareRegistryFunctions() []cel.EnvOption {
	var options []cel.EnvOption
	for name, part := range registryFunctions {
		result := cel.MapType(cel.StringType, cel.StringType)
		if part == ImageDigest {
			result = cel.StringType
		}
		options = append(options, cel.Function(name, cel.Overload(name, []*cel.Type{cel.StringType}, result)))
	}
	return options
}

// callsRegistry reports whether an expression has a call of one of those functions.
func callsRegistry(checked *cel.Ast) bool {
	asks := func(e ast.NavigableExpr) bool {
		_, found := registryFunctions[e.AsCall().FunctionName()]
		return found
	}
	return len(ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), asks)) > 0
}

// askRegistries has each call of those functions go to its evaluator's Registry.
func askRegistries() cel.ProgramOption {
	return cel.CustomDecoratorV2(func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, isCall := node.(interpreter.InterpretableCall)
		if !isCall {
			return node, nil
		}
		if part, asks := registryFunctions[call.Function()]; asks {
			return &registryCall{call, part}, nil
		}
		return node, nil
	})
}

type registryCall struct {
	interpreter.InterpretableCall
	part ImagePart
}

func (c *registryCall) Eval(input interpreter.Activation) ref.Val {
	return c.Exec(interpreter.AsFrame(input))
}

func (c *registryCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	argument := c.Args()[0].Exec(frame)
	written, isText := argument.(types.String)
	if !isText {
		return types.MaybeNoSuchOverloadErr(argument)
	}
	image, err := ParseImage(string(written))
	if err != nil {
		return types.NewErr("%s: %.100q: %v", notAnImage, written, err)
	}
	if c.part == ImageDigest && imageDigest(image) != "" {
		return written
	}

	input := activationOf(frame)
	answer, known := input.evaluator.Registry.Answer(ImageQuery{Reference: fullReference(image), Part: c.part})
	switch {
	case answer.Err != nil:
		return input.fail(answer.Err)
	case c.part != ImageDigest:
		return input.evaluator.values().toVal(sortedMap(answer.Values))
	case !known:
		return written
	default:
		return types.String(Pin(string(written), answer.Digest))
	}
}

// fullReference leaves out a tag that stands beside a digest, which a container runtime ignores too.
func fullReference(image reference.Named) string {
	if digest := imageDigest(image); digest != "" {
		return image.Name() + "@" + digest
	}
	return image.Name() + ":" + imageTag(image)
}

// Pin adds a digest to an image. It spells out an implied "latest", so that the API server
// gives the pinned image the same default imagePullPolicy as the one that was written.
func Pin(written, digest string) string {
	if image, err := ParseImage(written); err == nil && reference.IsNameOnly(image) {
		written += ":" + imageTag(image)
	}
	return written + "@" + digest
}

// Unpin returns the Reference of an image's tag, and its digest. Both are empty if it is no image.
func Unpin(written string) (tagReference, digest string) {
	tagged, digest, _ := strings.Cut(written, "@")
	image, err := ParseImage(tagged)
	if err != nil {
		return "", ""
	}
	return fullReference(image), digest
}

// QueryAt turns a query about a tag into one about a digest of the same repository.
func QueryAt(query ImageQuery, digest string) ImageQuery {
	query.Reference = query.Reference[:strings.LastIndex(query.Reference, ":")] + "@" + digest
	return query
}

// sortedMap gives a loop over the map the same order each time.
func sortedMap(values map[string]string) *jsontree.Node {
	var members []jsontree.Member
	for _, key := range slices.Sorted(maps.Keys(values)) {
		members = append(members, jsontree.Member{Key: key, Value: jsontree.NewString(values[key])})
	}
	return jsontree.NewObject(members...)
}
