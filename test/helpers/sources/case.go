// Package sources gives an engine what a sample's case says that the cluster and the registries have.
package sources

import (
	"context"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// Case is an engine.Objects and an engine.Registries.
type Case testenv.Case

// Get finds one of the case's Objects.
func (c Case) Get(_ context.Context, key engine.ObjectKey) ([]byte, error) {
	for _, object := range c.Objects {
		// Without a CRD the engine cannot know that a kind has no namespaces.
		inNamespace := object.GetNamespace() == key.Namespace || object.GetNamespace() == ""
		if object.GetKind() == key.Kind.Kind && object.GetName() == key.Name && inNamespace {
			return object.MarshalJSON()
		}
	}
	return nil, nil
}

// Ask answers from the case's Images. It takes any other image for the first.
func (c Case) Ask(_ context.Context, queries []engine.ImageQuery) []engine.ImageAnswer {
	var answers []engine.ImageAnswer
	for _, query := range queries {
		found := slices.IndexFunc(c.Images, func(image testenv.Image) bool { return image.Image == query.Reference })
		image := c.Images[max(found, 0)]
		answer := engine.ImageAnswer{Digest: image.Digest, Values: image.Labels}
		if query.Part == engine.ImageAnnotations {
			answer.Values = image.Annotations
		}
		answers = append(answers, answer)
	}
	return answers
}
