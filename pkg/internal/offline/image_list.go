package offline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/registry"
)

// knownImage is an entry of a file of images.
type knownImage struct {
	Image       string            `json:"image"`
	Digest      string            `json:"digest"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`

	// place is the entry's file and line.
	place string
}

// imageList has each image by its reference with a tag, and by that with a digest.
type imageList map[string]*knownImage

func readImageList(files []*yamledit.File) (imageList, error) {
	list := imageList{}
	for _, file := range files {
		documents, err := yamlread.ReadStrict(file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			if err := list.addDocument(document); err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}

func (l imageList) addDocument(document yamlread.Document) error {
	if document.Value.Kind() != jsontree.Array {
		return fmt.Errorf("%s:%d: want a list of images, as in [{image: NAME, digest: DIGEST}], not %s",
			document.File, document.Line, document.Value.Kind())
	}
	for i := range document.Value.Items() {
		entry := document.At(strconv.Itoa(i))
		if err := l.addEntry(entry); err != nil {
			return fmt.Errorf("%s:%d: %w", entry.File, entry.Line, err)
		}
	}
	return nil
}

func (l imageList) addEntry(entry yamlread.Document) error {
	image, err := decodeImage(entry)
	if err != nil {
		return err
	}
	reference, err := registry.ParseReference(image.Image)
	if err != nil {
		return fmt.Errorf("%q is not an image: %w", image.Image, err)
	}
	image.Digest = cmp.Or(image.Digest, reference.Digest)
	if reference.Digest != "" && reference.Digest != image.Digest {
		return errors.New("image has one digest, and digest has another")
	}

	if image.Digest != "" {
		pinned := reference.At(image.Digest).String()
		if _, err := registry.ParseReference(pinned); err != nil {
			return fmt.Errorf("digest is %q, but must be sha256: and 64 hexadecimal digits in lower case", image.Digest)
		}
		image, err = l.merge(pinned, image)
		if err != nil {
			return err
		}
	}
	if reference.Tag != "" {
		reference.Digest = ""
		_, err = l.merge(reference.String(), image)
	}
	return err
}

// merge returns the one entry that stands for key from now on. Two tags of an image
// share an entry, so its labels and annotations need be written only once.
func (l imageList) merge(key string, image *knownImage) (*knownImage, error) {
	first := l[key]
	if first == nil {
		l[key] = image
		return image, nil
	}
	if first.Digest != image.Digest || contradict(first.Labels, image.Labels) || contradict(first.Annotations, image.Annotations) {
		return nil, fmt.Errorf("%s is described differently at %s; keep one of the two", key, first.place)
	}
	if first.Labels == nil {
		first.Labels = image.Labels
	}
	if first.Annotations == nil {
		first.Annotations = image.Annotations
	}
	return first, nil
}

func contradict(a, b map[string]string) bool { return a != nil && b != nil && !maps.Equal(a, b) }

func decodeImage(entry yamlread.Document) (*knownImage, error) {
	const fields = "an entry has image, and may have digest, labels and annotations"
	image := &knownImage{place: fmt.Sprintf("%s:%d", entry.File, entry.Line)}
	err := json.Unmarshal(entry.Value.JSON(), image, json.RejectUnknownMembers(true))
	wrong, isSemantic := errors.AsType[*json.SemanticError](err)
	switch {
	case isSemantic && wrong.JSONPointer.Parent() != "":
		return nil, fmt.Errorf("the value of %q must be a string; put it in quotes", wrong.JSONPointer.LastToken())
	case isSemantic && wrong.JSONPointer != "":
		return nil, fmt.Errorf("cannot read %q; %s", wrong.JSONPointer.LastToken(), fields)
	case err != nil:
		return nil, errors.New("want a map; " + fields)
	case image.Image == "":
		return nil, errors.New("image is missing; " + fields)
	}
	return image, nil
}
