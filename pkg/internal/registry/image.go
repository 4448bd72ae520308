package registry

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/opencontainers/go-digest"
)

const (
	maxManifestBytes = 1 << 20
	maxConfigBytes   = 4 << 20
	// maxIndexDepth is how many indexes may lie above a platform's manifest.
	maxIndexDepth = 2
)

// digestOf gives a tag's digest only once it has seen a valid manifest that has that digest.
func (c *Client) digestOf(ctx context.Context, image Reference) (string, error) {
	if image.Digest != "" {
		return image.Digest, nil
	}
	return c.tags.get(ctx, c.hosts[image.Host], image.String(), func(ctx context.Context) (fetched[string], error) {
		found, err := c.readTag(ctx, image)
		if err != nil {
			return fetched[string]{}, err
		}
		_, err = c.manifestOf(ctx, image.At(found))
		return fetched[string]{value: found, bytes: len(found), lifetime: tagLifetime}, err
	})
}

// readTag asks with HEAD, which registries that ration pulls do not count as one.
// So a tag that has not moved costs no pull while its manifest is in the cache.
func (c *Client) readTag(ctx context.Context, image Reference) (string, error) {
	path := "manifests/" + image.Tag
	head, err := c.do(ctx, call{method: http.MethodHead, image: image, path: path})
	switch {
	case err != nil:
		return "", err
	case head.status == http.StatusNotFound:
		return "", errNoImage
	case head.status == http.StatusOK && head.digest != "":
		return head.digest, checkDigest(head.digest)
	case head.status != http.StatusOK && head.status != http.StatusMethodNotAllowed:
		return "", statusProblem(head.status)
	}
	// Some registries give no digest, or do not know HEAD.
	answer, err := c.download(ctx, image, path, maxManifestBytes)
	if err != nil {
		return "", err
	}
	if answer.digest != "" {
		return answer.digest, verify(answer.body, answer.digest)
	}
	return digest.FromBytes(answer.body).String(), nil
}

// manifestOf is for an image that has a digest.
func (c *Client) manifestOf(ctx context.Context, image Reference) (manifest, error) {
	return c.manifests.get(ctx, c.hosts[image.Host], image.String(), func(ctx context.Context) (fetched[manifest], error) {
		text, err := c.downloadVerified(ctx, image, "manifests/", maxManifestBytes)
		if err != nil {
			return fetched[manifest]{}, err
		}
		parsed, err := parseManifest(text)
		return fetched[manifest]{value: parsed, bytes: parsed.bytes(), lifetime: contentLifetime}, err
	})
}

// manifestsOf returns an image's manifest and, if that is an index, those below it down to one platform's.
func (c *Client) manifestsOf(ctx context.Context, image Reference) ([]manifest, error) {
	var chain []manifest
	for range maxIndexDepth + 1 {
		next, err := c.manifestOf(ctx, image)
		if err != nil {
			return nil, err
		}
		chain = append(chain, next)
		if next.child == "" {
			return chain, nil
		}
		image = image.At(next.child)
	}
	return nil, problem("the image's indexes are nested too deeply")
}

// annotationsOf merges an index's annotations over its platform's, since build tools put them in either place.
func (c *Client) annotationsOf(ctx context.Context, image Reference) (map[string]string, error) {
	chain, err := c.manifestsOf(ctx, image)
	if err != nil {
		return nil, err
	}
	annotations := map[string]string{}
	for _, m := range slices.Backward(chain) {
		maps.Copy(annotations, m.annotations)
	}
	return annotations, nil
}

func (c *Client) labelsOf(ctx context.Context, image Reference) (map[string]string, error) {
	chain, err := c.manifestsOf(ctx, image)
	if err != nil {
		return nil, err
	}
	config := image.At(chain[len(chain)-1].config)
	if config.Digest == "" {
		return nil, problem("the image's index has no platform")
	}
	return c.labels.get(ctx, c.hosts[image.Host], config.String(), func(ctx context.Context) (fetched[map[string]string], error) {
		text, err := c.downloadVerified(ctx, config, "blobs/", maxConfigBytes)
		if err != nil {
			return fetched[map[string]string]{}, err
		}
		labels, err := parseLabels(text)
		return fetched[map[string]string]{value: labels, bytes: bytesOf(labels), lifetime: contentLifetime}, err
	})
}

func (c *Client) downloadVerified(ctx context.Context, content Reference, directory string, maxBytes int) ([]byte, error) {
	answer, err := c.download(ctx, content, directory+content.Digest, maxBytes)
	if err != nil {
		return nil, err
	}
	return answer.body, verify(answer.body, content.Digest)
}

// checkDigest must pass before a digest that a registry gave goes into a URL or an object.
func checkDigest(text string) error {
	if _, err := digest.Parse(text); err != nil {
		return problem("it gave a digest that is not valid")
	}
	return nil
}

func verify(content []byte, want string) error {
	if err := checkDigest(want); err != nil {
		return err
	}
	if digest.Digest(want).Algorithm().FromBytes(content).String() != want {
		return errWrongDigest
	}
	return nil
}
