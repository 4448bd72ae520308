package offline

import (
	"context"
	"fmt"
	"io"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/registry"
)

// fileImages answers for registries, from files that describe images.
type fileImages struct {
	// lists has the one that wins first.
	lists []imageList
	// registries, if not nil, is asked about the images that no file has.
	registries engine.Registries
}

func (f *fileImages) read(ctx context.Context, stdin io.Reader, paths []string) error {
	files, err := ReadManifests(ctx, stdin, paths...)
	if err != nil {
		return err
	}
	list, err := readImageList(files)
	if err != nil {
		return err
	}
	f.lists = append(f.lists, list)
	return nil
}

// Ask implements engine.Registries. Its own errors go to the person who wrote the files and to no log, so they name the image.
func (f *fileImages) Ask(ctx context.Context, queries []engine.ImageQuery) []engine.ImageAnswer {
	answers := make([]engine.ImageAnswer, len(queries))
	var passedOn []engine.ImageQuery
	var positions []int
	for i, query := range queries {
		image := f.find(query.Reference)
		switch {
		case image != nil:
			answers[i] = image.answer(query.Part)
		case f.registries != nil:
			passedOn = append(passedOn, query)
			positions = append(positions, i)
		default:
			answers[i].Err = fmt.Errorf("nothing is known of %s; describe it in --images, or in images.yaml in a test, or list its host with --registry", query.Reference)
		}
	}
	if len(passedOn) > 0 {
		for i, answer := range f.registries.Ask(ctx, passedOn) {
			answers[positions[i]] = answer
		}
	}
	return answers
}

func (f *fileImages) find(text string) *knownImage {
	reference, err := registry.ParseReference(text)
	if err != nil {
		return nil
	}
	for _, list := range f.lists {
		if image := list[reference.String()]; image != nil {
			return image
		}
	}
	return nil
}

func (k *knownImage) answer(part engine.ImagePart) engine.ImageAnswer {
	switch {
	case part == engine.ImageLabels:
		return engine.ImageAnswer{Values: k.Labels}
	case part == engine.ImageAnnotations:
		return engine.ImageAnswer{Values: k.Annotations}
	case k.Digest == "":
		return engine.ImageAnswer{Err: fmt.Errorf("%s: %s has no digest", k.place, k.Image)}
	default:
		return engine.ImageAnswer{Digest: k.Digest}
	}
}
