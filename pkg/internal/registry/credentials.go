package registry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
)

// credentials are the entries of a pull secret, with the longest path first.
type credentials []credential

type credential struct {
	host string
	// path, if not empty, limits the entry to the repositories at and below it.
	path  string
	login authn.AuthConfig
}

// parseCredentials never runs a credential helper. Its errors leave out the decoder's, which quote the text.
func parseCredentials(text []byte) (credentials, error) {
	var file struct {
		Auths map[string]json.RawMessage `json:"auths"`
	}
	if err := json.Unmarshal(text, &file); err != nil || file.Auths == nil {
		return nil, errors.New(`want JSON with "auths", as in the .dockerconfigjson of a pull secret`)
	}
	var entries credentials
	for _, key := range slices.Sorted(maps.Keys(file.Auths)) {
		entry := credentialAt(key)
		if err := json.Unmarshal(file.Auths[key], &entry.login); err != nil {
			return nil, fmt.Errorf(`the entry for %s needs "username" and "password", or as "auth" the base64 of USERNAME:PASSWORD`, entry.host)
		}
		// Docker leaves an empty entry for a host whose credentials a helper keeps.
		if entry.login != (authn.AuthConfig{}) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b credential) int { return cmp.Compare(len(b.path), len(a.path)) })
	return entries, nil
}

// credentialAt reads a key, which may be a URL such as https://index.docker.io/v1/.
func credentialAt(key string) credential {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://")
	host, path, _ := strings.Cut(key, "/")
	path = strings.Trim(path, "/")
	if version, rest, _ := strings.Cut(path, "/"); version == "v1" || version == "v2" {
		path = rest
	}
	return credential{host: canonicalHost(host), path: path}
}

// loginFor returns the zero value if there is none.
func (c credentials) loginFor(image Reference) authn.AuthConfig {
	for _, entry := range c {
		coversPath := entry.path == "" || strings.HasPrefix(image.Repository+"/", entry.path+"/")
		if entry.host == image.Host && coversPath {
			return entry.login
		}
	}
	return authn.AuthConfig{}
}
