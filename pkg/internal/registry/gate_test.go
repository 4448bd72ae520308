package registry

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestAHostThatIsNotListedIsNeverCalled(t *testing.T) {
	other := testregistry.Start(t, testregistry.Options{})
	other.Push(tagged, web)
	howToList := []string{other.Host + " is not listed", "--registry", "the chart's registries"}

	t.Run("for an image", func(t *testing.T) {
		f := start(t, withTokens)
		wantError(t, f.Ask(t.Context(), []engine.ImageQuery{{Reference: other.Host + "/" + tagged}})[0], howToList...)
		wantNotAsked(t, f.registry)
	})
	t.Run("for a token", func(t *testing.T) {
		f := start(t, withTokens)
		f.registry.NameTokenService(other.URL + "/token")
		wantError(t, f.ask(tagged, engine.ImageDigest), append(howToList, "token service")...)
	})
	for _, path := range []string{"/v2/", "/token", "/manifests/", "/blobs/"} {
		t.Run("by a redirect of "+path, func(t *testing.T) {
			f := start(t, withTokens)
			on(f.registry, path, redirectTo(other))
			wantError(t, f.ask(tagged, engine.ImageLabels), howToList...)
		})
	}
	wantNotAsked(t, other)
}

func TestAListedHostGetsNoCredentialsOfAnother(t *testing.T) {
	for name, options := range map[string]testregistry.Options{"password": withPassword, "token": withTokens} {
		t.Run(name, func(t *testing.T) {
			other := testregistry.Start(t, testregistry.Options{})
			other.Push(tagged, web)
			f := start(t, options, other)
			on(f.registry, "/blobs/", redirectTo(other))
			answers := f.Ask(t.Context(), []engine.ImageQuery{
				{Reference: f.registry.Host + "/" + tagged, Part: engine.ImageLabels},
				{Reference: other.Host + "/" + tagged, Part: engine.ImageLabels},
			})
			for _, answer := range answers {
				if answer.Values["team"] != "shop" {
					t.Errorf("got %+v", answer)
				}
			}
			for _, request := range other.Requests() {
				if request.Authorization != "" {
					t.Errorf("the other host was sent %v", request)
				}
			}
		})
	}
}

func TestALoginFollowsNoRedirectEvenToAListedHost(t *testing.T) {
	for _, path := range []string{"/v2/", "/token"} {
		other := testregistry.Start(t, withTokens)
		f := start(t, withTokens, other)
		// An identity token travels in the body, which a redirect would carry on.
		testenv.WriteFile(t, f.options.CredentialsFile, fmt.Sprintf(`{"auths": {%q: {"identitytoken": %q}}}`, f.registry.Host, password))
		f.wantDigest(tagged, f.digest)

		f.restart()
		on(f.registry, path, redirectTo(other))
		wantError(t, f.ask(tagged, engine.ImageDigest), "redirects a login")
		wantNotAsked(t, other)
	}
}

func TestAListedTokenServiceGetsTheCredentialsOfTheRegistryThatNamesIt(t *testing.T) {
	service := testregistry.Start(t, withTokens)
	f := start(t, withTokens, service)
	f.registry.NameTokenService(service.URL + "/token")
	f.wantDigest(tagged, f.digest)
	if len(service.Requests()) != 1 {
		t.Errorf("the service was sent %v", service.Requests())
	}
}

// This asks the gate alone, and calls nothing.
func TestWhatTheGateAdmits(t *testing.T) {
	c, err := New(Options{Hosts: []string{"Registry.example:443", "index.docker.io", "localhost:5000", "[::1]:5000", "localhost.example"}})
	testenv.Must(t, err)
	for target, want := range map[string]string{
		"https://registry.example/x":              "",
		"https://REGISTRY.example:443/x":          "",
		"https://registry-1.docker.io/x":          "",
		"http://localhost:5000/x":                 "",
		"http://[::1]:5000/x":                     "",
		"http://registry.example/x":               "only over HTTPS",
		"http://registry.example:443/x":           "only over HTTPS",
		"http://localhost.example/x":              "only over HTTPS",
		"ftp://localhost:5000/x":                  "only over HTTPS",
		"https://registry.example:8443/x":         "not listed",
		"https://a.registry.example/x":            "not listed",
		"https://registry.example@other.example/": "other.example is not listed",
		"https://auth.docker.io/token":            "not listed",
		"/token":                                  "no valid host",
	} {
		parsed, err := url.Parse(target)
		testenv.Must(t, err)
		err = c.admit(parsed)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func TestAPrivateCAIsNeededAndIsReloaded(t *testing.T) {
	f := start(t, testregistry.Options{})
	f.wantDigest(tagged, f.digest)
	before := f.transport.current()
	testenv.WriteFile(t, f.options.CAFile, "half a file")
	if f.transport.current() != before {
		t.Error("a bad edit was taken")
	}
	testenv.WriteFile(t, f.options.CAFile, f.registry.CA()+"\n")
	if f.transport.current() == before {
		t.Error("a good edit was not taken")
	}

	f.options.CAFile = ""
	f.restart()
	wantError(t, f.ask(tagged, engine.ImageDigest), "unknown CA", "--registry-ca")
}

func TestBadOptionsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	file := func(name, text string) string { return testenv.WriteFile(t, name, text) }
	for _, test := range []struct {
		options Options
		want    string
	}{
		{Options{Hosts: []string{"https://registry.example"}}, "must be HOST or HOST:PORT"},
		{Options{Hosts: []string{"registry.example/shop"}}, "must be HOST or HOST:PORT"},
		{Options{Hosts: []string{"*.example"}}, "must be HOST or HOST:PORT"},
		{Options{Hosts: []string{"registry.example:99999"}}, "must be HOST or HOST:PORT"},
		{Options{Hosts: []string{""}}, "must be HOST or HOST:PORT"},
		{Options{CAFile: "absent"}, "--registry-ca: open absent"},
		{Options{CAFile: file("ca", "private")}, "no PEM certificate"},
		{Options{CredentialsFile: file("a", "private")}, `want JSON with "auths"`},
		{Options{CredentialsFile: file("b", `{"auths": {"registry.example": {"auth": "private"}}}`)}, "the entry for registry.example"},
	} {
		_, err := New(test.options)
		wantError(t, engine.ImageAnswer{Err: err}, test.want)
	}
}
