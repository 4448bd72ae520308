package registry

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

// Every name and secret here has the word "private" in it, so that one check finds any of them in an error.
const (
	repository = "private/app"
	tagged     = repository + ":private-tag"
	username   = "private-user"
	password   = "private-password"
)

var (
	withPassword = testregistry.Options{Username: username, Password: password}
	withTokens   = testregistry.Options{Username: username, Password: password, Tokens: true}
	web          = testregistry.Image{Labels: map[string]string{"team": "shop"}, Annotations: map[string]string{"source": "git"}}
)

// fixture is a client, and the registry that has the image web under the name tagged.
type fixture struct {
	*Client
	t        *testing.T
	registry *testregistry.Registry
	digest   string
	options  Options
	skipped  atomic.Int64
}

// start lists the registry and others, and gives the client credentials for the first alone.
func start(t *testing.T, options testregistry.Options, others ...*testregistry.Registry) *fixture {
	f := &fixture{t: t, registry: testregistry.Start(t, options)}
	f.digest = f.registry.Push(tagged, web)
	f.options.Hosts = []string{f.registry.Host}
	for _, other := range others {
		f.options.Hosts = append(f.options.Hosts, other.Host)
	}
	if !options.PlainHTTP {
		f.options.CAFile = testenv.WriteFile(t, filepath.Join(t.TempDir(), "ca.crt"), f.registry.CA())
	}
	if options.Username != "" {
		f.options.CredentialsFile = testenv.WriteFile(t, filepath.Join(t.TempDir(), "config.json"), f.registry.PullSecret())
	}
	f.restart()
	return f
}

func (f *fixture) restart() {
	var err error
	f.Client, err = New(f.options)
	testenv.Must(f.t, err)
	f.timing.now = func() time.Time { return time.Now().Add(time.Duration(f.skipped.Load())) }
}

func (f *fixture) skip(duration time.Duration) { f.skipped.Add(int64(duration)) }

func (f *fixture) askUntil(ctx context.Context, name string, part engine.ImagePart) engine.ImageAnswer {
	return f.Ask(ctx, []engine.ImageQuery{{Reference: f.registry.Host + "/" + name, Part: part}})[0]
}

func (f *fixture) ask(name string, part engine.ImagePart) engine.ImageAnswer {
	return f.askUntil(f.t.Context(), name, part)
}

func (f *fixture) wantDigest(name, want string) {
	f.t.Helper()
	if got := f.ask(name, engine.ImageDigest); got.Err != nil || got.Digest != want {
		f.t.Errorf("got %q, %v; want %s", got.Digest, got.Err, want)
	}
}

// count returns how many requests had a method, and a path with some text in it.
func (f *fixture) count(method, text string) int {
	n := 0
	for _, request := range f.registry.Requests() {
		if request.Method == method && strings.Contains(request.Path, text) {
			n++
		}
	}
	return n
}

// on has the registry answer otherwise where the method and the path, as in "GET /v2/", have some text in them.
func on(registry *testregistry.Registry, text string, handler http.HandlerFunc) {
	registry.Intercept(func(w http.ResponseWriter, r *http.Request, normal http.Handler) {
		if strings.Contains(r.Method+" "+r.URL.Path, text) {
			handler(w, r)
		} else {
			normal.ServeHTTP(w, r)
		}
	})
}

func redirectTo(other *testregistry.Registry) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}
}

func wantError(t *testing.T, answer engine.ImageAnswer, phrases ...string) {
	t.Helper()
	if answer.Err == nil || answer.Digest != "" || answer.Values != nil {
		t.Fatalf("got %+v, want an error alone", answer)
	}
	for _, phrase := range phrases {
		if !strings.Contains(answer.Err.Error(), phrase) {
			t.Errorf("the error lacks %q: %v", phrase, answer.Err)
		}
	}
	if strings.Contains(answer.Err.Error(), "private") {
		t.Errorf("the error is not fit for a log: %v", answer.Err)
	}
}

func wantNotAsked(t *testing.T, registry *testregistry.Registry) {
	t.Helper()
	if requests := registry.Requests(); len(requests) > 0 {
		t.Errorf("%s was sent %v", registry.Host, requests)
	}
}
