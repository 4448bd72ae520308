package importer

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// MaxPolicySize is the most bytes that a policy may have as JSON. An API server stores none that is much larger.
const MaxPolicySize = 2 << 20

// Input gathers the policies of some files, and the objects that belong to them. Its zero value is not ready; use NewInput.
type Input struct {
	policies []yamlread.Document
	// companions are the bindings and the exceptions, by kind.
	companions map[kubeschema.GroupKind][]yamlread.Document
	others     map[string]int
	passedOver map[string]int
}

// NewInput returns an empty input.
func NewInput() *Input {
	return &Input{companions: map[kubeschema.GroupKind][]yamlread.Document{}, others: map[string]int{}, passedOver: map[string]int{}}
}

// IsEmpty reports whether the files had no object at all.
func (in *Input) IsEmpty() bool {
	return len(in.policies)+len(in.companions)+len(in.others)+len(in.passedOver) == 0
}

// Add reads the objects of a file. Its error lists the documents that cannot be parsed.
func (in *Input) Add(file string, data []byte) error {
	var problems []error
	for document, err := range yamlread.Manifests(file, data) {
		if err != nil {
			problems = append(problems, err)
			continue
		}
		for _, object := range yamlread.Objects(document) {
			problems = append(problems, in.add(object))
		}
	}
	return errors.Join(problems...)
}

func (in *Input) add(object yamlread.Document) error {
	kind := kindOf(object)
	switch {
	case converterOf(kind) != nil && object.Value.SizeUpTo(MaxPolicySize) == MaxPolicySize:
		return errors.New(object.Locate() + ": a policy can have at most 2 MiB")
	case converterOf(kind) != nil:
		in.policies = append(in.policies, object)
	case isCompanion(kind):
		in.companions[kind] = append(in.companions[kind], object)
	case sortOf(kind) != "":
		in.others[sortOf(kind)]++
	case kind.Group == "" && isPolicyName(kind.Kind):
		return errors.New(object.Locate() + ": its apiVersion has no group, so it is not known whose policy this is")
	default:
		in.passedOver[kind.Kind]++
	}
	return nil
}

func kindOf(object yamlread.Document) kubeschema.GroupKind {
	apiVersion := strings.TrimSpace(object.Value.Get("apiVersion").Text())
	return schema.FromAPIVersionAndKind(apiVersion, object.Value.Get("kind").Text()).GroupKind()
}
