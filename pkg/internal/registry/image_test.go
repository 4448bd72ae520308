package registry

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/testregistry"
)

func TestEveryPartIsReadWithEveryKindOfLogin(t *testing.T) {
	for name, options := range map[string]testregistry.Options{
		"none": {}, "a password": withPassword, "tokens": withTokens, "anonymous tokens": {Tokens: true},
		"plain HTTP on loopback": {PlainHTTP: true, Username: username, Password: password, Tokens: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, options)
			prefix := f.registry.Host + "/"
			got := f.Ask(t.Context(), []engine.ImageQuery{
				{Reference: prefix + tagged},
				{Reference: prefix + tagged, Part: engine.ImageLabels},
				{Reference: prefix + repository + "@" + f.digest, Part: engine.ImageAnnotations},
			})
			want := []engine.ImageAnswer{{Digest: f.digest}, {Values: web.Labels}, {Values: web.Annotations}}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			if n := f.count(http.MethodGet, "/manifests/"); n != 1 {
				t.Errorf("the manifest was pulled %d times", n)
			}
		})
	}
}

func TestAnIndexHasItsOwnDigestAndOnePlatformsLabels(t *testing.T) {
	f := start(t, testregistry.Options{})
	for want, platforms := range map[string][]string{
		"linux/amd64":   {"windows/amd64", "linux/arm64", "linux/amd64"},
		"linux/arm64":   {"unknown/unknown", "windows/amd64", "linux/arm64", "linux/s390x"},
		"windows/amd64": {"unknown/unknown", "windows/amd64"},
	} {
		var images []testregistry.Image
		for _, platform := range platforms {
			values := map[string]string{"platform": platform, "level": "manifest"}
			images = append(images, testregistry.Image{Platform: platform, Labels: values, Annotations: values})
		}
		name := want + ":1"
		f.wantDigest(name, f.registry.PushIndex(name, map[string]string{"level": "index"}, images...))
		if got := f.ask(name, engine.ImageLabels); got.Values["platform"] != want {
			t.Errorf("%v: got the labels %+v", platforms, got)
		}
		if got := f.ask(name, engine.ImageAnnotations); got.Values["platform"] != want || got.Values["level"] != "index" {
			t.Errorf("%v: got the annotations %+v", platforms, got)
		}
	}
	f.registry.PushIndex("empty:1", nil)
	wantError(t, f.ask("empty:1", engine.ImageLabels), "no platform")
}

func TestATagIsResolvedWithoutHEAD(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusMethodNotAllowed} {
		f := start(t, testregistry.Options{})
		on(f.registry, "HEAD ", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		f.wantDigest(tagged, f.digest)
	}
}

func TestAWrongRegistryGivesAnErrorAndNoValue(t *testing.T) {
	say := func(status int, digest, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Docker-Content-Digest", digest)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<16); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}
	otherDigest := "sha256:" + strings.Repeat("0", 64)
	const manifests = "GET /v2/" + repository + "/manifests/"

	for name, test := range map[string]struct {
		on      string
		handler http.HandlerFunc
		part    engine.ImagePart
		want    string
	}{
		"a web page for everything": {on: "/", handler: say(200, "", "<html>private</html>"), want: "not an OCI"},
		"no API":                    {on: "/", handler: say(404, "", "private"), want: "status 404"},
		"an error with a body":      {on: "/", handler: say(500, "", `{"errors": [{"code": "UNKNOWN", "message": "private"}]}`), want: "status 500"},
		"too many requests":         {on: "HEAD ", handler: say(429, "", ""), want: "429 Too Many Requests"},
		"a malformed digest":        {on: "HEAD ", handler: say(200, "sha256:private/../x", ""), want: "digest that is not valid"},
		"a digest of nothing":       {on: "HEAD ", handler: say(200, otherDigest, ""), want: "no such image"},
		"another manifest":          {on: manifests, handler: say(200, "", `{"schemaVersion": 2}`), want: "does not have the digest"},
		"an endless manifest":       {on: manifests, handler: endless, want: "larger than the limit"},
		"another configuration":     {on: "/blobs/", handler: say(200, "", `{"config": {"Labels": {}}}`), part: engine.ImageLabels, want: "does not have the digest"},
		"an endless configuration":  {on: "/blobs/", handler: endless, part: engine.ImageLabels, want: "larger than the limit"},
		"no token":                  {on: "/token", handler: say(200, "", `{"private": 1}`), want: "getting a token"},
		"an endless token":          {on: "/token", handler: endless, want: "getting a token"},
		"a token that is no header": {on: "/token", handler: say(200, "", `{"token": "private\n"}`), want: "failed"},
		"hanging up":                {on: manifests, handler: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, want: "failed"},
		"a loop of redirects": {
			on: manifests, want: "not that of an image registry",
			handler: func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, withTokens)
			on(f.registry, test.on, test.handler)
			wantError(t, f.ask(tagged, test.part), test.want)
		})
	}
}

func TestWhatIsNotAnImageHasNoDigest(t *testing.T) {
	f := start(t, testregistry.Options{})
	for _, text := range []string{
		"", "null", "{}", `{"schemaVersion": 1}`, `{"schemaVersion": 2}`,
		`{"schemaVersion": 2, "config": {"digest": "../private"}}`,
		`{"schemaVersion": 2, "manifests": [{"digest": "../private"}]}`,
		`{"schemaVersion": 2, "manifests": [], "annotations": {"private": 1}}`,
		`{"schemaVersion": 2, "manifests": [], "annotations": {"a": "` + strings.Repeat("x", maxValueBytes) + `"}}`,
	} {
		f.skip(tagLifetime)
		f.registry.PushManifest(tagged, []byte(text))
		wantError(t, f.ask(tagged, engine.ImageDigest))
	}
	wantError(t, f.ask(repository+":private-other", engine.ImageDigest), "no such image")
	wantError(t, f.ask("private name", engine.ImageDigest), "not an image reference")
}
