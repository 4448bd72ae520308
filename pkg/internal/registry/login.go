package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

const (
	// loginLifetime is the longest that a token, or a registry's way to log in, is relied on.
	loginLifetime = 5 * time.Minute
	// defaultTokenSeconds is the life of a token that states none, by the distribution specification.
	defaultTokenSeconds = 60
)

// grant lets calls read one repository.
type grant struct {
	// authorization is the header's value, or empty if none is needed.
	authorization string
	obtained      time.Time
}

// grantKey differs for each login, so that a changed pull secret takes effect at once.
func grantKey(image Reference, login authn.AuthConfig) string {
	secrets := fmt.Appendf(nil, "%q", []string{login.Username, login.Password, login.IdentityToken, login.RegistryToken})
	return fmt.Sprintf("%s/%s %x", image.Host, image.Repository, sha256.Sum256(secrets))
}

func (c *Client) grantFor(ctx context.Context, image Reference, login authn.AuthConfig) (grant, error) {
	return c.grants.get(ctx, c.hosts[image.Host], grantKey(image, login), func(ctx context.Context) (fetched[grant], error) {
		challenge, err := c.challengeOf(ctx, image.Host)
		if err != nil {
			return fetched[grant]{}, err
		}
		authorization, lifetime := "", loginLifetime
		switch {
		case login.RegistryToken != "":
			authorization = "Bearer " + login.RegistryToken
		case strings.EqualFold(challenge.Scheme, "bearer"):
			token, err := c.exchange(ctx, image, login, *challenge)
			if err != nil {
				return fetched[grant]{}, err
			}
			authorization = "Bearer " + cmp.Or(token.AccessToken, token.Token)
			stated := time.Duration(cmp.Or(token.ExpiresIn, defaultTokenSeconds)) * time.Second
			lifetime = min(stated-flightTimeout, loginLifetime)
		case login.Username != "":
			authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password))
		}
		return fetched[grant]{value: grant{authorization, c.timing.now()}, bytes: len(authorization), lifetime: lifetime}, nil
	})
}

// challengeOf asks a registry how to log in. The answer decides where its credentials go, so no other host may give it.
func (c *Client) challengeOf(ctx context.Context, hostName string) (*transport.Challenge, error) {
	host := c.hosts[hostName]
	return c.challenges.get(ctx, host, hostName, func(ctx context.Context) (fetched[*transport.Challenge], error) {
		registry, err := name.NewRegistry(host.address)
		if err != nil {
			return fetched[*transport.Challenge]{}, err
		}
		challenge, err := transport.Ping(ctx, registry, httpsOnly{gate{client: c, home: host.address, staysHome: true}})
		if err != nil {
			return fetched[*transport.Challenge]{}, err
		}
		size := len(challenge.Scheme) + bytesOf(challenge.Parameters)
		return fetched[*transport.Challenge]{value: challenge, bytes: size, lifetime: loginLifetime}, nil
	})
}

// httpsOnly turns down the second try, over plain HTTP, that transport.Ping makes for
// some addresses. The error of that try would hide the reason why the first one failed.
type httpsOnly struct{ gate gate }

func (t httpsOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return nil, errors.ErrUnsupported
	}
	return t.gate.RoundTrip(request)
}

// exchange gets a token from the service that a registry names, which must be listed too.
func (c *Client) exchange(ctx context.Context, image Reference, login authn.AuthConfig, challenge transport.Challenge) (*transport.Token, error) {
	realm, err := url.Parse(challenge.Parameters["realm"])
	if err != nil {
		return nil, errMalformed
	}
	if err := c.admit(realm); err != nil {
		return nil, problemf("it names a token service, but %v", err)
	}
	// The library is told of the service's host and scheme as if they were the registry's. It would
	// otherwise refuse a service at a private address, although the user has listed that.
	service, err := name.NewRegistry(realm.Host)
	if err != nil {
		return nil, err
	}
	challenge.Insecure = realm.Scheme == "http"

	calls := c.hosts[image.Host].calls
	if err := calls.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer calls.Release(1)
	// A redirect could carry the credentials on in the request's body.
	toService := gate{client: c, home: realm.Host, staysHome: true}
	scopes := []string{"repository:" + image.Repository + ":" + transport.PullScope}
	token, err := transport.Exchange(ctx, service, authn.FromConfig(login), toService, scopes, &challenge)
	if refusal, ok := errors.AsType[*transport.Error](err); ok && isDenial(refusal.StatusCode) {
		return nil, denied(login)
	}
	if err != nil {
		return nil, explainToken(err)
	}
	return token, nil
}

// explainToken keeps errSlow as it is, since callers look for that.
func explainToken(err error) problem {
	cause := explain(err)
	if cause == errSlow {
		return cause
	}
	return "getting a token: " + cause
}

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// denied allows for registries that give the same answer for a repository that does not exist.
func denied(login authn.AuthConfig) problem {
	if login == (authn.AuthConfig{}) {
		return "it has no such image, or wants credentials; give those with --registry-credentials, or as the chart's registryAccess.pullSecret"
	}
	return "it has no such image, or refuses the credentials"
}
