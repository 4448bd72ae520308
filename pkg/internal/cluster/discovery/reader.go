// Package discovery asks an API server what it can store: its version, the
// OpenAPI of its built-in kinds, which feature gates are off, and the resource of a kind.
package discovery

import (
	"context"
	"errors"
	"fmt"
	"path"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/openapi"
	"k8s.io/client-go/rest"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// readTimeout bounds how long rules wait for an API server that does not answer.
const readTimeout = 10 * time.Second

// Reader remembers what it has read, and fetches a document again only when its
// hash changes. It is safe for concurrent use.
type Reader struct {
	client rest.Interface

	mu        sync.Mutex
	version   serverVersion
	documents map[schema.GroupVersion]fetchedDocument
	gates     featureGates
}

type fetchedDocument struct {
	// url has a hash of the document in it.
	url      string
	document *kubeschema.Document
}

// NewReader returns a reader that has read nothing yet.
func NewReader(client rest.Interface) *Reader {
	return &Reader{client: client, documents: map[schema.GroupVersion]fetchedDocument{}}
}

// Read describes the API server as far as some kinds need. The result can be used
// even if there is an error: it then has whatever was last known, if anything.
func (r *Reader) Read(ctx context.Context, kinds []kubeschema.GroupKind) (kubeschema.APIServer, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	r.mu.Lock()
	defer r.mu.Unlock()

	needed := kubeschema.GroupVersions(kinds)
	err := r.refresh(ctx, needed)
	server := kubeschema.APIServer{
		Minor:         r.version.minor,
		Documents:     map[schema.GroupVersion]*kubeschema.Document{},
		DisabledGates: r.gates.disabled,
	}
	for gv, fetched := range r.documents {
		if needed.Has(gv) {
			server.Documents[gv] = fetched.document
		}
	}
	return server, err
}

func (r *Reader) refresh(ctx context.Context, needed sets.Set[schema.GroupVersion]) error {
	if needed.Len() == 0 {
		return nil
	}
	version, err := readVersion(ctx, r.client)
	if err != nil {
		return fmt.Errorf("read the cluster's version: %w", err)
	}
	if version != r.version {
		// Each version has its own defaults, so the gates of the last one say nothing.
		r.version = version
		r.gates = featureGates{}
	}
	if err := r.refreshDocuments(ctx, needed); err != nil {
		return fmt.Errorf("read the cluster's OpenAPI: %w", err)
	}
	r.gates.refresh(ctx, r.client)
	return nil
}

func (r *Reader) refreshDocuments(ctx context.Context, needed sets.Set[schema.GroupVersion]) error {
	published, err := openapi.NewClientWithContext(r.client).PathsWithContext(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for gv := range needed {
		source := published[openAPIPath(gv)]
		if source == nil {
			// Most clusters serve no alpha or beta version.
			delete(r.documents, gv)
			continue
		}
		if source.ServerRelativeURL() == r.documents[gv].url {
			continue
		}
		document, err := fetch(ctx, source)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", gv, err))
			continue
		}
		r.documents[gv] = fetchedDocument{url: source.ServerRelativeURL(), document: document}
	}
	return errors.Join(errs...)
}

func openAPIPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return path.Join("api", gv.Version)
	}
	return path.Join("apis", gv.Group, gv.Version)
}

func fetch(ctx context.Context, source openapi.GroupVersionWithContext) (*kubeschema.Document, error) {
	text, err := source.SchemaWithContext(ctx, runtime.ContentTypeJSON)
	if err != nil {
		return nil, err
	}
	return kubeschema.ParseDocument(text)
}
