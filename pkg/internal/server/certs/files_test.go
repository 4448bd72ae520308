package certs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestOpenDirectory(t *testing.T) {
	ca, err := newAuthority()
	testenv.Must(t, err)
	certPEM, keyPEM, err := ca.encode()
	testenv.Must(t, err)
	cert, key := string(certPEM), string(keyPEM)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

	for name, c := range map[string]struct {
		files   map[string]string
		roots   int
		refusal string
	}{
		"no ca.crt":        {files: map[string]string{"tls.crt": cert, "tls.key": key}},
		"an empty ca.crt":  {files: map[string]string{"tls.crt": cert, "tls.key": key, "ca.crt": ""}},
		"a blank ca.crt":   {files: map[string]string{"tls.crt": cert, "tls.key": key, "ca.crt": "\n"}},
		"saved on Windows": {files: map[string]string{"tls.crt": windows(cert), "tls.key": windows(key), "ca.crt": windows(cert + cert)}, roots: 2},
		"no key":           {files: map[string]string{"tls.crt": cert}, refusal: "tls.key: no such file"},
		"swapped":          {files: map[string]string{"tls.crt": key, "tls.key": cert}, refusal: "may have been switched"},
		"a damaged ca.crt": {files: map[string]string{"tls.crt": cert, "tls.key": key, "ca.crt": cert[:100]}, refusal: "ca.crt: "},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, text := range c.files {
				testenv.WriteFile(t, filepath.Join(dir, file), text)
			}
			directory, err := OpenDirectory(dir)
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) {
					t.Errorf("got %v, want an error with %q", err, c.refusal)
				}
				return
			}
			testenv.Must(t, err)
			if pair, _ := directory.Certificate(); !pair.Leaf.Equal(ca.cert) || len(directory.Roots()) != c.roots {
				t.Errorf("got %v and %d roots, want %d", pair.Leaf.Subject, len(directory.Roots()), c.roots)
			}
		})
	}
}
