package registry

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestWhichEntryOfAPullSecretCounts(t *testing.T) {
	entries, err := parseCredentials([]byte(`{"credsStore": "desktop", "auths": {
		"https://index.docker.io/v1/": {"username": "hub", "password": "x"},
		"registry.example": {"username": "host", "password": "x"},
		"registry.example/shop": {"username": "shop", "password": "x"},
		"helped.example": {}}}`))
	testenv.Must(t, err)
	for name, want := range map[string]string{
		"nginx":                         "hub",
		"Registry.example:443/web":      "host",
		"registry.example/shop/web":     "shop",
		"registry.example/shopping/web": "host",
		"registry.example:5000/web":     "",
		"a.registry.example/web":        "",
		"helped.example/web":            "",
	} {
		image, err := ParseReference(name)
		testenv.Must(t, err)
		if got := entries.loginFor(image).Username; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAChangedPullSecretTakesEffect(t *testing.T) {
	for name, options := range map[string]testregistry.Options{"password": withPassword, "token": withTokens} {
		t.Run(name, func(t *testing.T) {
			f := start(t, options)
			testenv.WriteFile(t, f.options.CredentialsFile, `{"auths": {"`+f.registry.Host+`": {"username": "private", "password": "old"}}}`)
			wantError(t, f.ask(tagged, engine.ImageDigest), "refuses the credentials")

			testenv.WriteFile(t, f.options.CredentialsFile, f.registry.PullSecret())
			f.skip(failureLifetime)
			f.wantDigest(tagged, f.digest)

			testenv.WriteFile(t, f.options.CredentialsFile, strings.TrimSuffix(f.registry.PullSecret(), "}"))
			f.skip(loginLifetime)
			f.wantDigest(tagged, f.digest)

			testenv.WriteFile(t, f.options.CredentialsFile, `{"auths": {}}`)
			f.skip(tagLifetime)
			wantError(t, f.ask(tagged, engine.ImageDigest), "--registry-credentials")
		})
	}
}

func TestTheMachinesOwnCredentialsAreNotUsed(t *testing.T) {
	f := start(t, withPassword)
	t.Setenv("DOCKER_CONFIG", filepath.Dir(f.options.CredentialsFile))
	f.options.CredentialsFile = ""
	f.restart()
	wantError(t, f.ask(tagged, engine.ImageDigest), "wants credentials")
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	f := start(t, withTokens)
	f.wantDigest(tagged, f.digest)
	f.registry.RevokeTokens()
	f.skip(tagLifetime)
	f.wantDigest(tagged, f.digest)
}
