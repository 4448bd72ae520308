// Package registry asks image registries for digests, labels and annotations.
//
// Whoever can create a Pod chooses the image that is asked about, and a registry chooses where
// its client goes next. So every call passes one gate, which admits only the listed hosts.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

const (
	// tagLifetime is how long a tag that has moved may still give its old digest.
	tagLifetime = 10 * time.Second
	// contentLifetime is for what a digest addresses. That cannot change, but it can be deleted.
	contentLifetime = time.Hour
	failureLifetime = 5 * time.Second
	// flightTimeout is longer than most requests wait, so that a late answer still serves the next one.
	flightTimeout = 10 * time.Second
)

// Options configure a Client.
type Options struct {
	// Hosts are the only ones that are called, each as HOST or HOST:PORT.
	Hosts []string
	// CAFile, if not empty, has PEM certificates to trust besides the system's.
	CAFile string
	// CredentialsFile, if not empty, is as the .dockerconfigjson of a pull secret. No other credentials are used.
	CredentialsFile string
	// Logger is told when one of the two files changes.
	Logger logr.Logger
}

// Client implements engine.Registries. It is safe for concurrent use.
type Client struct {
	// hosts has the listed ones by their canonical names.
	hosts       map[string]*host
	transport   *reloadedFile[*http.Transport]
	credentials *reloadedFile[credentials]

	timing     *timing
	challenges *cache[*transport.Challenge]
	grants     *cache[grant]
	tags       *cache[string]
	manifests  *cache[manifest]
	labels     *cache[map[string]string]
}

// New reads the files that options name, and calls no host.
func New(options Options) (*Client, error) {
	const mebibyte = 1 << 20
	timing := &timing{now: time.Now, flightTimeout: flightTimeout}
	c := &Client{
		hosts:      map[string]*host{},
		timing:     timing,
		challenges: newCache[*transport.Challenge](timing, 1*mebibyte),
		grants:     newCache[grant](timing, 2*mebibyte),
		tags:       newCache[string](timing, 1*mebibyte),
		manifests:  newCache[manifest](timing, 4*mebibyte),
		labels:     newCache[map[string]string](timing, 8*mebibyte),
	}
	for _, text := range options.Hosts {
		name, valid := parseHost(text)
		if !valid {
			return nil, fmt.Errorf("--registry is %q, but must be HOST or HOST:PORT, with no scheme, path or wildcard", text)
		}
		c.hosts[name] = newHost(name)
	}

	var err error
	c.transport, err = openFile(options.CAFile, newTransport(nil), parseCA, options.Logger)
	if err != nil {
		return nil, fmt.Errorf("--registry-ca: %w", err)
	}
	c.credentials, err = openFile(options.CredentialsFile, nil, parseCredentials, options.Logger)
	if err != nil {
		return nil, fmt.Errorf("--registry-credentials: %w", err)
	}
	return c, nil
}

// Ask implements engine.Registries. The maps in its answers are shared, and must not be changed.
func (c *Client) Ask(ctx context.Context, queries []engine.ImageQuery) []engine.ImageAnswer {
	answers := make([]engine.ImageAnswer, len(queries))
	var asking sync.WaitGroup
	for i, query := range queries {
		asking.Go(func() { answers[i] = c.answer(ctx, query) })
	}
	asking.Wait()
	return answers
}

func (c *Client) answer(ctx context.Context, query engine.ImageQuery) engine.ImageAnswer {
	image, err := ParseReference(query.Reference)
	if err != nil {
		return engine.ImageAnswer{Err: errors.New("not an image reference")}
	}
	host := c.hosts[image.Host]
	if host == nil {
		return engine.ImageAnswer{Err: fmt.Errorf("registry %w", &engine.UnlistedHostError{Host: image.Host})}
	}

	ctx, stopWaiting := host.startWaiting(ctx)
	answer, err := c.read(ctx, image, query.Part)
	stopWaiting(err)
	if err != nil {
		return engine.ImageAnswer{Err: fmt.Errorf("registry %s: %w", image.Host, explain(err))}
	}
	return answer
}

// read goes by the digest even for an image that is named by its tag, so that all three parts are of one image.
func (c *Client) read(ctx context.Context, image Reference, part engine.ImagePart) (engine.ImageAnswer, error) {
	digest, err := c.digestOf(ctx, image)
	if err != nil {
		return engine.ImageAnswer{}, err
	}
	switch part {
	case engine.ImageLabels:
		labels, err := c.labelsOf(ctx, image.At(digest))
		return engine.ImageAnswer{Values: labels}, err
	case engine.ImageAnnotations:
		annotations, err := c.annotationsOf(ctx, image.At(digest))
		return engine.ImageAnswer{Values: annotations}, err
	default:
		return engine.ImageAnswer{Digest: digest}, nil
	}
}
