package testregistry

import (
	"encoding/json"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/opencontainers/go-digest"
)

// Image is one with no layers. Two that are equal have the same digest.
type Image struct {
	Labels, Annotations map[string]string
	// Platform, such as linux/arm64, counts only in an index.
	Platform string
}

// Push stores an image under a name such as shop/web:1, or moves that tag to it. It returns the digest.
func (r *Registry) Push(name string, image Image) string {
	repository, _, _ := strings.Cut(name, ":")
	return r.PushManifest(name, r.manifestOf(repository, image))
}

// PushIndex is Push for an image that has several platforms.
func (r *Registry) PushIndex(name string, annotations map[string]string, images ...Image) string {
	repository, _, _ := strings.Cut(name, ":")
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Annotations: annotations}
	for _, image := range images {
		entry := r.store(repository+"/manifests/", types.OCIManifestSchema1, r.manifestOf(repository, image))
		system, architecture, _ := strings.Cut(image.Platform, "/")
		entry.Platform = &v1.Platform{OS: system, Architecture: architecture}
		index.Manifests = append(index.Manifests, entry)
	}
	return r.PushManifest(name, encode(index))
}

// PushManifest is Push for any bytes at all.
func (r *Registry) PushManifest(name string, manifest []byte) string {
	repository, tag, _ := strings.Cut(name, ":")
	stored := r.store(repository+"/manifests/", "", manifest)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.content[repository+"/manifests/"+tag] = manifest
	return stored.Digest.String()
}

func (r *Registry) manifestOf(repository string, image Image) []byte {
	config := encode(v1.ConfigFile{Config: v1.Config{Labels: image.Labels}})
	return encode(v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		Config:        r.store(repository+"/blobs/", types.OCIConfigJSON, config),
		Annotations:   image.Annotations,
	})
}

func (r *Registry) store(directory string, mediaType types.MediaType, content []byte) v1.Descriptor {
	sum := digest.FromBytes(content)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.content[directory+sum.String()] = content
	return v1.Descriptor{MediaType: mediaType, Size: int64(len(content)), Digest: v1.Hash{Algorithm: "sha256", Hex: sum.Encoded()}}
}

func encode[T v1.ConfigFile | v1.Manifest | v1.IndexManifest](document T) []byte {
	text, err := json.Marshal(document)
	if err != nil {
		panic(err) // These types have nothing that JSON cannot hold.
	}
	return text
}
