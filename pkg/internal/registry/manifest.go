package registry

import (
	"encoding/json"
	"slices"

	"github.com/google/go-containerregistry/pkg/v1/types"
)

// maxValueBytes bounds the labels, or the annotations, that rules are given.
const maxValueBytes = 256 << 10

// manifest is what is kept of an image's manifest, or of an index.
type manifest struct {
	annotations map[string]string
	// config is the digest of an image's configuration. It is empty for an index.
	config string
	// child is the digest of the manifest that stands for an index, if it has any.
	child string
}

func (m manifest) bytes() int { return bytesOf(m.annotations) + len(m.config) + len(m.child) }

// descriptor has only the fields that are read, so that a long list of them takes little memory.
type descriptor struct {
	Digest   string    `json:"digest"`
	Platform *platform `json:"platform"`
}

type platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
}

func parseManifest(text []byte) (manifest, error) {
	var document struct {
		SchemaVersion int               `json:"schemaVersion"`
		MediaType     types.MediaType   `json:"mediaType"`
		Config        descriptor        `json:"config"`
		Manifests     []descriptor      `json:"manifests"`
		Annotations   map[string]string `json:"annotations"`
	}
	if err := json.Unmarshal(text, &document); err != nil || document.SchemaVersion != 2 {
		return manifest{}, problem("what it sent is not an OCI or Docker manifest of version 2")
	}
	if err := checkSize(document.Annotations, "annotations"); err != nil {
		return manifest{}, err
	}
	parsed := manifest{annotations: document.Annotations}

	// An OCI document need not state its type.
	isIndex := document.MediaType.IsIndex() || (document.MediaType == "" && document.Manifests != nil)
	if !isIndex {
		parsed.config = document.Config.Digest
		return parsed, checkDigest(parsed.config)
	}
	child, found := choosePlatform(document.Manifests)
	if !found {
		return parsed, nil
	}
	parsed.child = child.Digest
	return parsed, checkDigest(parsed.child)
}

// choosePlatform does not depend on where kubegraft runs, so every replica and every
// command chooses alike. A Pod has no node yet, and so no platform to go by.
func choosePlatform(manifests []descriptor) (descriptor, bool) {
	preferences := []func(descriptor) bool{
		func(d descriptor) bool { return d.Platform != nil && *d.Platform == platform{"linux", "amd64"} },
		func(d descriptor) bool { return d.Platform != nil && d.Platform.OS == "linux" },
		// BuildKit lists its attestations as images for the platform unknown/unknown.
		func(d descriptor) bool { return d.Platform == nil || d.Platform.OS != "unknown" },
	}
	for _, suits := range preferences {
		if i := slices.IndexFunc(manifests, suits); i >= 0 {
			return manifests[i], true
		}
	}
	return descriptor{}, false
}

func parseLabels(text []byte) (map[string]string, error) {
	var document struct {
		Config struct {
			Labels map[string]string `json:"Labels"`
		} `json:"config"`
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, problem("what it sent is not an image's configuration")
	}
	return document.Config.Labels, checkSize(document.Config.Labels, "labels")
}

func checkSize(values map[string]string, what string) error {
	if bytesOf(values) > maxValueBytes {
		return problemf("the image's %s are larger than the limit of %d KiB", what, maxValueBytes>>10)
	}
	return nil
}
