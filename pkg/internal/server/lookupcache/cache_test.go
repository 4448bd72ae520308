package lookupcache

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// apiServer misbehaves in ways that a real one cannot be made to. test/server has the real one.
// By default it has the ConfigMap a/x, and no events.
type apiServer struct {
	list, watch, get http.HandlerFunc
}

func stored(value string) string {
	return `{"metadata":{"namespace":"a","name":"x","resourceVersion":"1"},"data":{"k":"` + value + `","other":"o"}}`
}

func listOf(items ...string) string {
	return `{"metadata":{"resourceVersion":"1"},"items":[` + strings.Join(items, ",") + `]}`
}

func answerWith(code int, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, text)
	}
}

func statusText(code int, reason, name string) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"reason":%q,"message":%[3]q,"details":{"name":%[3]q}}`,
		code, reason, name)
}

// stream sends some text, and then nothing for as long as the client stays.
func stream(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answerWith(http.StatusOK, text)(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (a apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler, usual := a.get, answerWith(http.StatusNotFound, statusText(http.StatusNotFound, "NotFound", "any"))
	if r.URL.Query().Has("watch") {
		handler, usual = a.watch, stream("")
	} else if strings.HasSuffix(r.URL.Path, "/configmaps") {
		handler, usual = a.list, answerWith(http.StatusOK, listOf(stored("listed")))
	}
	if handler == nil {
		handler = usual
	}
	handler(w, r)
}

func newCache(t *testing.T, api apiServer) *Cache {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(&rest.Config{Host: server.URL, QPS: -1}))
	testenv.Must(t, err)
	cache := New(Options{
		Lifetime: t.Context(), Client: client, Allowed: []kubeschema.GroupKind{{Kind: "ConfigMap"}},
		Changed: func() {}, Logger: logr.Discard(),
	})
	cache.timing.grace = 50 * time.Millisecond
	cache.timing.retry.Cap = 200 * time.Millisecond
	return cache
}

// awaitCheck waits for Check to give an error with some text or, for "", none.
func awaitCheck(t *testing.T, cache *Cache, lookup *rule.Lookup, want string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		err := cache.Check(lookup)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			return fmt.Errorf("the check gives %q, want %q", fmt.Sprint(err), want)
		}
		return nil
	})
}

func filledView(t *testing.T, cache *Cache, lookups ...*rule.Lookup) *View {
	t.Helper()
	cache.Prepare(lookups)
	for _, lookup := range lookups {
		awaitCheck(t, cache, lookup, "")
	}
	return cache.Serve(lookups)
}

// show returns the object or the error.
func show(t *testing.T, view *View, namespace, name string) string {
	key := engine.ObjectKey{Kind: schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}, Namespace: namespace, Name: name}
	object, err := view.Get(t.Context(), key)
	if err != nil {
		return err.Error()
	}
	return string(object)
}

func awaitShown(t *testing.T, view *View, want string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if got := show(t, view, "a", "x"); got != want {
			return fmt.Errorf("got %s, want %s", got, want)
		}
		return nil
	})
}

func TestAListIsReadToItsLastPage(t *testing.T) {
	cache := newCache(t, apiServer{list: func(w http.ResponseWriter, r *http.Request) {
		// A custom kind's list has its items before its metadata.
		pages := map[string]string{
			"":       `{"items":null,"metadata":{"resourceVersion":"1","continue":"second"}}`,
			"second": `{"items":[` + stored("late") + `],"kind":"List","metadata":{"resourceVersion":"1","continue":""}}`,
		}
		answerWith(http.StatusOK, pages[r.URL.Query().Get("continue")])(w, r)
	}})
	awaitShown(t, filledView(t, cache, lookupOf(t, "ConfigMap", "/", "data.k")), `{"data":{"k":"late"}}`)
}

func TestAWatchResumesFromItsLastEventAndListsAgainIfThatHasExpired(t *testing.T) {
	var expired atomic.Bool
	cache := newCache(t, apiServer{
		list: func(w http.ResponseWriter, r *http.Request) {
			answerWith(http.StatusOK, listOf(stored(fmt.Sprint("expired: ", expired.Load()))))(w, r)
		},
		watch: func(w http.ResponseWriter, r *http.Request) {
			switch {
			case expired.Load():
				stream("")(w, r)
			case r.URL.Query().Get("resourceVersion") == "9":
				expired.Store(true)
				stream(`{"type":"ERROR","object":`+statusText(http.StatusGone, "Expired", "")+`}`)(w, r)
			default:
				answerWith(http.StatusOK, `{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"9"}}}`+"\n")(w, r)
			}
		},
	})
	cache.timing.shortest = 0
	awaitShown(t, filledView(t, cache, lookupOf(t, "ConfigMap", "/", "data.k")), `{"data":{"k":"expired: true"}}`)
}

func TestAWatchThatBringsNothingIsNotTrustedForLong(t *testing.T) {
	for name, watch := range map[string]http.HandlerFunc{"silent": stream(""), "closed at once": answerWith(http.StatusOK, "")} {
		t.Run(name, func(t *testing.T) {
			var value atomic.Value
			value.Store("old")
			cache := newCache(t, apiServer{watch: watch, list: func(w http.ResponseWriter, r *http.Request) {
				answerWith(http.StatusOK, listOf(stored(value.Load().(string))))(w, r)
			}})
			cache.timing.renew = 0
			cache.timing.stall = 500 * time.Millisecond
			view := filledView(t, cache, lookupOf(t, "ConfigMap", "/", "data.k"))
			value.Store("new")
			awaitShown(t, view, `{"data":{"k":"new"}}`)
		})
	}
}

func TestACacheThatCannotBeFilledSaysWhyAndReadsNothing(t *testing.T) {
	forbidden := answerWith(http.StatusForbidden, statusText(http.StatusForbidden, "Forbidden", "quoted"))
	for want, api := range map[string]apiServer{
		"kubegraft has no permission to list configmaps":         {list: forbidden},
		"kubegraft has no permission to watch configmaps":        {watch: forbidden},
		"the API server does not serve configmaps in version v1": {list: http.NotFound},
		"the API server did not answer in time":                  {list: stream(`{"items":[` + stored("v"))},
		"the API server's answer cannot be read":                 {list: answerWith(http.StatusOK, listOf(`{"metadata":"quoted"}`))},
		"the connection to the API server failed":                {list: answerWith(http.StatusOK, `{"items":[`+stored("v"))},
	} {
		api.get = func(http.ResponseWriter, *http.Request) { t.Errorf("%s: an object was read directly", want) }
		cache := newCache(t, api)
		cache.timing.stall = 500 * time.Millisecond
		lookups := []*rule.Lookup{lookupOf(t, "ConfigMap", "/", "data.k")}
		cache.Prepare(lookups)
		awaitCheck(t, cache, lookups[0], want)
		awaitShown(t, cache.Serve(lookups), "the cache cannot be filled: "+want)
	}
}

func TestARuleThatRunsOutlastsANewcomerWhoseCacheFails(t *testing.T) {
	for _, target := range []string{"/", "a/x"} {
		var broken atomic.Bool
		cache := newCache(t, apiServer{get: answerWith(http.StatusOK, stored("direct")), list: func(w http.ResponseWriter, r *http.Request) {
			if broken.Load() {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}
			answerWith(http.StatusOK, listOf(stored("listed")))(w, r)
		}})
		both := []*rule.Lookup{lookupOf(t, "ConfigMap", "/", "data.k"), lookupOf(t, "ConfigMap", target, "data.other")}
		filledView(t, cache, both[0])
		broken.Store(true)
		cache.Prepare(both)
		awaitCheck(t, cache, both[1], "500")
		awaitShown(t, cache.Serve(both), `{"data":{"k":"direct","other":"o"}}`)
	}
}

func TestRequestsShareAReadButMissNothingThatWasCreatedBeforeThem(t *testing.T) {
	var reads atomic.Int64
	begun, release := make(chan struct{}), make(chan struct{})
	cache := newCache(t, apiServer{get: func(w http.ResponseWriter, r *http.Request) {
		if reads.Add(1) == 1 {
			close(begun)
			<-release
			answerWith(http.StatusNotFound, statusText(http.StatusNotFound, "NotFound", "new"))(w, r)
			return
		}
		time.Sleep(100 * time.Millisecond) // A read takes a while, or there would be none to share.
		answerWith(http.StatusOK, stored("created"))(w, r)
	}})
	view := filledView(t, cache, lookupOf(t, "ConfigMap", "/", "data.k"))

	const requests = 50
	var started, done sync.WaitGroup
	done.Go(func() { show(t, view, "a", "new") })
	<-begun
	for range requests {
		started.Add(1)
		done.Go(func() {
			started.Done()
			if got := show(t, view, "a", "new"); got != `{"data":{"k":"created"}}` {
				t.Errorf("a request that came after the object got %q", got)
			}
		})
	}
	started.Wait()
	close(release)
	done.Wait()
	if reads.Load() > requests/5 {
		t.Errorf("%d requests made %d reads", requests, reads.Load())
	}
}

func TestDirectReadsAreBoundedAndHoldUpNoHit(t *testing.T) {
	var reads atomic.Int64
	release := make(chan struct{})
	cache := newCache(t, apiServer{get: func(w http.ResponseWriter, r *http.Request) {
		reads.Add(1)
		<-release
		answerWith(http.StatusOK, stored("direct"))(w, r)
	}})
	view := filledView(t, cache, lookupOf(t, "ConfigMap", "/", "data.k"))
	var done sync.WaitGroup
	defer done.Wait()
	defer close(release)
	for i := range 4 * maxDirectReads {
		done.Go(func() { show(t, view, "a", fmt.Sprint("miss-", i)) })
	}
	testenv.Eventually(t, func() error {
		if reads.Load() < maxDirectReads {
			return errors.New("the reads have not begun")
		}
		return nil
	})
	awaitShown(t, view, `{"data":{"k":"listed"}}`)
	if reads.Load() != maxDirectReads {
		t.Errorf("%d reads are in flight", reads.Load())
	}
}

func TestNoErrorQuotesTheName(t *testing.T) {
	const name = "hunter2"
	for want, get := range map[string]http.HandlerFunc{
		"no permission to get configmaps": answerWith(http.StatusForbidden, statusText(http.StatusForbidden, "Forbidden", name)),
		"500 Internal Server Error":       answerWith(http.StatusInternalServerError, statusText(http.StatusInternalServerError, "", name)),
		"does not serve":                  http.NotFound,
		"cannot be read":                  answerWith(http.StatusOK, `{"`+name+`":}`),
		"connection":                      func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) },
	} {
		view := filledView(t, newCache(t, apiServer{get: get}), lookupOf(t, "ConfigMap", "/", "data.k"))
		if got := show(t, view, "a", name); !strings.Contains(got, want) || strings.Contains(got, name) {
			t.Errorf("got %q, want %q and no name", got, want)
		}
	}
}

func TestANameThatIsNotOneSegmentIsNeverSent(t *testing.T) {
	cache := newCache(t, apiServer{get: func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was read", r.URL) }})
	view := filledView(t, cache, lookupOf(t, "ConfigMap", "/", "data.k"))
	for _, object := range []objectName{{"b", ""}, {"b", ".."}, {"b", "../../a/configmaps/x"}, {"b", "a%2Fx"}, {"b/../a", "x"}, {"", "x"}} {
		if got := show(t, view, object.Namespace, object.Name); !strings.HasPrefix(got, "no object can have") {
			t.Errorf("%v: got %s", object, got)
		}
	}
}
