package celenv

import (
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func evaluate(t *testing.T, source, self string) (string, error) {
	t.Helper()
	e, err := Compile(source, Scope{Self: kubeschema.Untyped}, kubeschema.Untyped)
	if err != nil {
		t.Fatal(err)
	}
	value, err := evaluatorOf(nil).Value(t.Context(), e, jsontree.NewString(self))
	return value.Text(), err
}

func TestImageFunctions(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	const (
		parts        = "[images.registry(self), images.repository(self), images.tag(self), images.digest(self)].join('|')"
		withRegistry = "images.withRegistry(self, 'mirror.example:5000/hub/')"
		mirror       = "images.mirror(self, 'mirror.example')"
	)
	for _, test := range []struct{ source, image, want string }{
		{parts, "nginx", "docker.io|library/nginx|latest|"},
		{parts, "index.docker.io/shop/web:1", "docker.io|shop/web|1|"},
		{parts, "registry-1.docker.io/nginx:1", "docker.io|library/nginx|1|"},
		{parts, "registry.hub.docker.com/shop/web:1", "docker.io|shop/web|1|"},
		{parts, "Docker.IO:443/shop/web:1", "docker.io|shop/web|1|"},
		{parts, "docker.io.example/web:1", "docker.io.example|web|1|"},
		{"images.isValid(self)", "nginx", "true"},
		{"images.isValid(self)", " ", "false"},
		{parts, "localhost/web", "localhost|web|latest|"},
		{parts, "registry.example:5000/a/b@" + digest, "registry.example:5000|a/b||" + digest},
		{withRegistry, "nginx", "mirror.example:5000/hub/library/nginx"},
		{withRegistry, "registry.example:5000/a:1@" + digest, "mirror.example:5000/hub/a:1@" + digest},
		{withRegistry, "mirror.example:5000/hub/a:1", "mirror.example:5000/hub/a:1"},
		{withRegistry, "mirror.example:5000/hubris/a", "mirror.example:5000/hub/hubris/a"},
		{mirror, "nginx:1.27", "mirror.example/docker.io/library/nginx:1.27"},
		{mirror, "Registry.example:5000/a", "mirror.example/registry.example-5000/a"},
		{mirror, "mirror.example/docker.io/library/nginx", "mirror.example/docker.io/library/nginx"},
		{mirror, "mirror.example.test/a", "mirror.example/mirror.example.test/a"},
	} {
		if got, err := evaluate(t, test.source, test.image); got != test.want || err != nil {
			t.Errorf("%s of %s: got %q, %v; want %q", test.source, test.image, got, err, test.want)
		}
	}
}

func TestImageFunctionsRefuse(t *testing.T) {
	for _, test := range []struct{ source, image, want string }{
		{"images.registry(self)", "Not An Image", "invalid reference"},
		{"images.mirror(self, 'mirror')", "nginx", "registry host"},
		{"images.mirror(self, 'https://mirror.example')", "nginx", "registry host"},
	} {
		if _, err := evaluate(t, test.source, test.image); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s of %s: got %v, want %q", test.source, test.image, err, test.want)
		}
	}
}
