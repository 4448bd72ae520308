package registry

import (
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

const dockerHub = "docker.io"

// Reference names an image. All the spellings of one name give the same Reference.
type Reference struct {
	Host, Repository string
	// Tag is empty only if there is a Digest.
	Tag, Digest string
}

// ParseReference reads an image's name as a container runtime does. Its error may quote the text.
func ParseReference(text string) (Reference, error) {
	named, err := celenv.ParseImage(text)
	if err != nil {
		return Reference{}, err
	}
	image := Reference{Host: canonicalHost(reference.Domain(named)), Repository: reference.Path(named)}
	if tagged, ok := reference.TagNameOnly(named).(reference.Tagged); ok {
		image.Tag = tagged.Tag()
	}
	if digested, ok := named.(reference.Digested); ok {
		image.Digest = digested.Digest().String()
	}
	return image, nil
}

// At returns the image of the same repository that has a digest.
func (r Reference) At(digest string) Reference {
	return Reference{Host: r.Host, Repository: r.Repository, Digest: digest}
}

// String leaves the tag out if there is a digest, since the digest then decides which image is pulled.
func (r Reference) String() string {
	if r.Digest != "" {
		return r.Host + "/" + r.Repository + "@" + r.Digest
	}
	return r.Host + "/" + r.Repository + ":" + r.Tag
}

// canonicalHost gives the spellings of one HOST or HOST:PORT the same name.
func canonicalHost(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ":443")
	if slices.Contains(celenv.DockerHubHosts, host) {
		return dockerHub
	}
	return host
}
