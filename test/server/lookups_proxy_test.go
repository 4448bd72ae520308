package server

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// trouble is what a lookupProxy does to the reads of its resource.
type trouble int

const (
	noTrouble trouble = iota
	// listsAreSlow holds each list back until the trouble changes.
	listsAreSlow
	// watchesLag opens each watch, and holds its events back until the trouble changes.
	watchesLag
	listsAndWatchesFail
	allReadsFail
)

// lookupProxy stands between a replica and the API server, and passes requests on with the service account's rights.
type lookupProxy struct {
	kubeconfig string

	mu      sync.Mutex
	trouble trouble
	// changed is closed, and replaced, when the trouble changes.
	changed chan struct{}
	seen    []proxiedRequest
	// cutWatches has a function to end each watch.
	cutWatches []context.CancelFunc
}

type proxiedRequest struct {
	url, accept string
	isList      bool
}

func newLookupProxy(t *testing.T, resource string) *lookupProxy {
	p := &lookupProxy{changed: make(chan struct{})}
	apiServer := cluster.Handler(t)
	p.kubeconfig = testenv.KubeconfigFor(t, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Impersonate-User", "system:serviceaccount:"+home+":"+name)
		if strings.Contains(r.URL.Path, "/"+resource) && !strings.Contains(r.URL.Path, "/"+home+"/") {
			p.serve(w, r, resource, apiServer)
		} else {
			apiServer.ServeHTTP(w, r)
		}
	})
	return p
}

func (p *lookupProxy) serve(w http.ResponseWriter, r *http.Request, resource string, apiServer http.Handler) {
	isWatch := r.URL.Query().Has("watch")
	isList := !isWatch && strings.HasSuffix(r.URL.Path, "/"+resource)
	ctx, cut := context.WithCancel(r.Context())
	defer cut()

	p.mu.Lock()
	trouble, changed := p.trouble, p.changed
	p.seen = append(p.seen, proxiedRequest{url: r.URL.String(), accept: r.Header.Get("Accept"), isList: isList})
	if isWatch {
		p.cutWatches = append(p.cutWatches, cut)
	}
	p.mu.Unlock()

	if trouble == allReadsFail || (trouble == listsAndWatchesFail && (isList || isWatch)) {
		http.Error(w, "cannot serve "+r.URL.Path, http.StatusServiceUnavailable)
		return
	}
	isLagging := trouble == watchesLag && isWatch
	if isLagging {
		_ = http.NewResponseController(w).Flush()
	}
	if isLagging || (trouble == listsAreSlow && isList) {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	apiServer.ServeHTTP(w, r.WithContext(ctx))
}

func (p *lookupProxy) set(trouble trouble) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trouble = trouble
	close(p.changed)
	p.changed = make(chan struct{})
	if trouble == listsAndWatchesFail || trouble == allReadsFail {
		for _, cut := range p.cutWatches {
			cut()
		}
	}
}

func (p *lookupProxy) requests() []proxiedRequest {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

func (p *lookupProxy) hasListed() bool {
	return slices.ContainsFunc(p.requests(), func(request proxiedRequest) bool { return request.isList })
}
