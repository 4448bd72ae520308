package registry

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/types"
)

// acceptedTypes has indexes too, or a registry would choose a platform and give another digest than a node sees.
var acceptedTypes = strings.Join([]string{
	string(types.OCIImageIndex), string(types.DockerManifestList),
	string(types.OCIManifestSchema1), string(types.DockerManifestSchema2), "*/*",
}, ", ")

// call is one request about an image.
type call struct {
	method string
	image  Reference
	// path is below the image's repository, as in manifests/latest.
	path     string
	maxBytes int
}

// reply has a body only if its status is 200.
type reply struct {
	status int
	// digest is what the registry claims. It may be empty or malformed.
	digest string
	body   []byte
}

// do logs in and makes a call. A denial is an error, and any other status is the caller's to judge.
func (c *Client) do(ctx context.Context, call call) (reply, error) {
	login := c.credentials.current().loginFor(call.image)
	start := c.timing.now()
	for {
		grant, err := c.grantFor(ctx, call.image, login)
		if err != nil {
			return reply{}, err
		}
		answer, err := c.send(ctx, call, grant)
		if err != nil || !isDenial(answer.status) {
			return answer, err
		}
		if !grant.obtained.Before(start) {
			return reply{}, denied(login)
		}
		// The registry may have withdrawn an older token, or changed its way to log in.
		c.challenges.forget(call.image.Host)
		c.grants.forget(grantKey(call.image, login))
	}
}

func (c *Client) send(ctx context.Context, call call, grant grant) (reply, error) {
	host := c.hosts[call.image.Host]
	if err := host.calls.Acquire(ctx, 1); err != nil {
		return reply{}, err
	}
	defer host.calls.Release(1)

	target := "https://" + host.address + "/v2/" + call.image.Repository + "/" + call.path
	request, err := http.NewRequestWithContext(ctx, call.method, target, nil)
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Accept", acceptedTypes)
	client := http.Client{Transport: gate{client: c, home: host.address, authorization: grant.authorization}}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()

	answer := reply{status: response.StatusCode, digest: response.Header.Get("Docker-Content-Digest")}
	if answer.status == http.StatusOK {
		answer.body, err = io.ReadAll(io.LimitReader(response.Body, int64(call.maxBytes)+1))
		if err != nil {
			return reply{}, err
		}
	}
	host.noteAnswer()
	if len(answer.body) > call.maxBytes {
		return reply{}, problemf("its answer is larger than the limit of %d KiB", call.maxBytes>>10)
	}
	return answer, nil
}

// download is do for a GET that must succeed.
func (c *Client) download(ctx context.Context, image Reference, path string, maxBytes int) (reply, error) {
	answer, err := c.do(ctx, call{method: http.MethodGet, image: image, path: path, maxBytes: maxBytes})
	switch {
	case err != nil:
		return reply{}, err
	case answer.status == http.StatusNotFound:
		return reply{}, errNoImage
	case answer.status != http.StatusOK:
		return reply{}, statusProblem(answer.status)
	}
	return answer, nil
}
