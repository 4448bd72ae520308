// Package testregistry runs an image registry on loopback, with TLS and logins. A test can make it slow, down or wrong.
package testregistry

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"
)

// Options configure a Registry. The zero value gives one with TLS that anybody may read.
type Options struct {
	PlainHTTP bool
	// Username and Password, if not empty, are needed to read.
	Username, Password string
	// Tokens has clients fetch a token for each repository, and send that instead.
	Tokens bool
}

// Registry serves the reading half of the distribution API, until its test ends.
type Registry struct {
	// Host is as in 127.0.0.1:5000, and URL has the scheme too.
	Host, URL string

	options Options
	server  *httptest.Server
	stopped chan struct{}

	mutex sync.Mutex
	// content has manifests and blobs by their paths below /v2/.
	content   map[string][]byte
	realm     string
	tokenKey  int
	intercept Interceptor
	requests  []Request
}

// Request is one that a Registry has received.
type Request struct {
	Method, Path, Authorization string
}

// An Interceptor gets each request first. It answers by itself, or calls normal.
type Interceptor func(w http.ResponseWriter, r *http.Request, normal http.Handler)

// Start starts an empty registry.
func Start(tb testing.TB, options Options) *Registry {
	r := &Registry{options: options, content: map[string][]byte{}, stopped: make(chan struct{})}
	r.server = httptest.NewUnstartedServer(http.HandlerFunc(r.receive))
	r.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if options.PlainHTTP {
		r.server.Start()
	} else {
		r.server.EnableHTTP2 = true
		r.server.StartTLS()
	}
	r.Host, r.URL = r.server.Listener.Addr().String(), r.server.URL
	r.realm = r.URL + "/token"
	tb.Cleanup(r.Stop)
	return r
}

// Stop takes the registry down for good, so that connections are refused.
func (r *Registry) Stop() {
	select {
	case <-r.stopped:
	default:
		close(r.stopped)
		r.server.CloseClientConnections()
		r.server.Close()
	}
}

// Intercept replaces the interceptor. With nil the registry behaves again.
func (r *Registry) Intercept(intercept Interceptor) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.intercept = intercept
}

// Hang has every request wait until the function that it returns is called.
func (r *Registry) Hang() (resume func()) {
	resumed := make(chan struct{})
	r.Intercept(func(w http.ResponseWriter, request *http.Request, normal http.Handler) {
		select {
		case <-resumed:
			normal.ServeHTTP(w, request)
		case <-request.Context().Done():
		case <-r.stopped:
		}
	})
	return sync.OnceFunc(func() { close(resumed) })
}

// Requests returns all that have come, in order.
func (r *Registry) Requests() []Request {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.requests)
}

// NameTokenService sends clients elsewhere for their tokens, such as to another Registry's URL + "/token".
func (r *Registry) NameTokenService(realm string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.realm = realm
}

// RevokeTokens refuses all that have been given out.
func (r *Registry) RevokeTokens() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.tokenKey++
}

// CA returns the PEM text of the certificate to trust, which is the same for every Registry.
func (r *Registry) CA() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw}))
}

// PullSecret returns a .dockerconfigjson with the registry's credentials.
func (r *Registry) PullSecret() string {
	auth := base64.StdEncoding.EncodeToString([]byte(r.options.Username + ":" + r.options.Password))
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, r.Host, auth)
}

// Flags returns those with which kubegraft can read a registry that has TLS.
func (r *Registry) Flags(tb testing.TB) []string {
	tb.Helper()
	write := func(name, text string) string {
		path := filepath.Join(tb.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
		return path
	}
	flags := []string{"--registry", r.Host, "--registry-ca", write("ca.crt", r.CA())}
	if r.options.Username != "" {
		flags = append(flags, "--registry-credentials", write("config.json", r.PullSecret()))
	}
	return flags
}

func (r *Registry) receive(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	r.requests = append(r.requests, Request{request.Method, request.URL.Path, request.Header.Get("Authorization")})
	intercept := r.intercept
	r.mutex.Unlock()
	if intercept == nil {
		r.serve(w, request)
		return
	}
	intercept(w, request, http.HandlerFunc(r.serve))
}

var apiPath = regexp.MustCompile(`^/v2/(|(.+)/(?:manifests|blobs)/[^/]+)$`)

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if request.URL.Path == "/token" {
		r.serveToken(w, request)
		return
	}
	parts := apiPath.FindStringSubmatch(request.URL.Path)
	if parts == nil {
		http.NotFound(w, request)
		return
	}
	path, repository := parts[1], parts[2]
	if challenge := r.challenge(request, repository); challenge != "" {
		w.Header().Set("WWW-Authenticate", challenge)
		http.Error(w, "log in to read "+path, http.StatusUnauthorized)
		return
	}
	content, found := r.content[path]
	switch {
	case path == "":
	case !found:
		http.Error(w, "there is no "+path, http.StatusNotFound)
	default:
		w.Header().Set("Docker-Content-Digest", digest.FromBytes(content).String())
		_, _ = w.Write(content)
	}
}

// challenge is empty if the request may read the repository.
func (r *Registry) challenge(request *http.Request, repository string) string {
	switch {
	case r.options.Tokens && request.Header.Get("Authorization") != "Bearer "+r.token("repository:"+repository+":pull"):
		return fmt.Sprintf(`Bearer realm=%q,service="test"`, r.realm)
	case !r.options.Tokens && !r.hasPassword(request):
		return `Basic realm="test"`
	default:
		return ""
	}
}

func (r *Registry) hasPassword(request *http.Request) bool {
	username, password, _ := request.BasicAuth()
	return r.options.Username == "" || (username == r.options.Username && password == r.options.Password)
}

func (r *Registry) token(scope string) string { return fmt.Sprintf("token-%d-%s", r.tokenKey, scope) }

// serveToken also takes the password as an OAuth refresh token, which is what Docker calls an identity token.
func (r *Registry) serveToken(w http.ResponseWriter, request *http.Request) {
	if !r.hasPassword(request) && request.PostFormValue("refresh_token") != r.options.Password {
		http.Error(w, "wrong credentials", http.StatusUnauthorized)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"token": r.token(request.FormValue("scope"))})
}
