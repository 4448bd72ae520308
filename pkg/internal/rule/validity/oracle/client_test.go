//go:build !unit

package oracle_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/webhook"
)

// client sends one worker's requests, one at a time, and plays the webhook for them.
type client struct {
	http      *http.Client
	host      string
	namespace string
	// values are the patterns that differ from worker to worker.
	values map[string]string
	// err is the first failure of the test's own machinery. Answers mean nothing after it.
	err error

	mutex   sync.Mutex
	mutator webhook.Mutator
	reviews []review
}

// review is one call of the webhook.
type review struct {
	object, oldObject *jsontree.Node
	result            engine.Result
}

// answer is what the API server made of a request.
type answer struct {
	// object is nil if the request was refused, and refusal then says why.
	object  *jsontree.Node
	refusal string
	// reviews has a second entry if an admission plugin changed the object after the webhook did.
	reviews []review
}

func (a answer) accepted() bool { return a.object != nil }

// dryRun tries a write with a mutator as the webhook, or with none.
func (c *client) dryRun(w *write, mutator webhook.Mutator) answer {
	if w.stored == nil {
		return c.send(http.MethodPost, c.collection(w.kind)+"?dryRun=All", w.manifest, mutator)
	}
	return c.send(http.MethodPut, c.path(w.kind, w.stored)+"?dryRun=All", w.manifest, mutator)
}

func (c *client) collection(k *kind) string {
	prefix := "/apis/" + k.Group + "/"
	if k.Group == "" {
		prefix = "/api/"
	}
	return prefix + k.version.Name + "/namespaces/" + c.namespace + "/" + k.Resource
}

func (c *client) path(k *kind, stored *jsontree.Node) string {
	return c.collection(k) + "/" + stored.Get("metadata", "name").Text()
}

// mustSend is for a request that has no reason to be refused.
func (c *client) mustSend(method, path string, body *jsontree.Node) *jsontree.Node {
	a := c.send(method, path, body, nil)
	if !a.accepted() {
		c.fail(fmt.Errorf("%s %s: %s", method, path, a.refusal))
	}
	return a.object
}

func (c *client) send(method, path string, body *jsontree.Node, mutator webhook.Mutator) answer {
	c.mutex.Lock()
	c.mutator, c.reviews = mutator, nil
	c.mutex.Unlock()

	status, reply, err := c.roundTrip(method, path, body)
	if err != nil {
		// The API server panics on a few invalid objects, and then resets the stream. That is a refusal too.
		if !strings.Contains(err.Error(), "INTERNAL_ERROR") {
			c.fail(fmt.Errorf("%s %s: %w", method, path, err))
		}
		return answer{refusal: err.Error()}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if status < http.StatusMultipleChoices {
		return answer{object: reply, reviews: c.reviews}
	}
	refusal := reply.Get("message").Text()
	if strings.Contains(refusal, "failed calling webhook") {
		c.fail(errors.New(refusal))
	}
	return answer{refusal: refusal, reviews: c.reviews}
}

func (c *client) roundTrip(method, path string, body *jsontree.Node) (status int, reply *jsontree.Node, err error) {
	request, err := http.NewRequest(method, strings.TrimSuffix(c.host, "/")+path, bytes.NewReader(body.JSON()))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil, err
	}
	reply, err = jsontree.Parse(text)
	return response.StatusCode, reply, err
}

func (c *client) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *client) review(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var r review
	var err error
	// The handler uses the request's bytes again, and a tree keeps those that it was parsed from.
	if r.object, err = jsontree.Parse(slices.Clone(request.Object.Raw)); err != nil {
		return engine.Result{}, err
	}
	if request.Operation == admissionv1.Update {
		if r.oldObject, err = jsontree.Parse(slices.Clone(request.OldObject.Raw)); err != nil {
			return engine.Result{}, err
		}
	}
	if c.mutator != nil {
		r.result, err = c.mutator.Mutate(ctx, request)
	}
	c.reviews = append(c.reviews, r)
	return r.result, err
}

// finish deletes what a write has stored, and returns whatever went wrong since the last time.
func (c *client) finish(w *write) error {
	if w.stored != nil {
		path := c.path(w.kind, w.stored)
		c.mustSend(http.MethodDelete, path, parseYAML(`{gracePeriodSeconds: 0, propagationPolicy: Background}`))
		// No controller runs that would take the finalizers off. An object that had none is gone by now.
		c.send(http.MethodPatch, path, parseYAML(`{metadata: {finalizers: null}}`), nil)
	}
	err := c.err
	c.err = nil
	return err
}

// seesFixtures fails until the caches of the admission plugins have the last class and account that were created.
func (c *client) seesFixtures() error {
	pod := parseYAML(`{metadata: {name: web}, spec: {containers: [{name: app, image: app}],
		priorityClassName: patient, runtimeClassName: sandbox, serviceAccountName: tokenless}}`)
	if a := c.send(http.MethodPost, "/api/v1/namespaces/"+c.namespace+"/pods?dryRun=All", pod, nil); !a.accepted() {
		return errors.New(a.refusal)
	}
	return nil
}

// replacement is a webhook that turns whatever it is sent into one object, with no checks.
type replacement struct {
	object *jsontree.Node
	called bool
}

func (r *replacement) Mutate(_ context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	// A second call would undo what the admission plugins have added since the first.
	if r.called {
		return engine.Result{}, nil
	}
	r.called = true
	sent, err := jsontree.Parse(request.Object.Raw)
	if err != nil {
		return engine.Result{}, err
	}
	return engine.Result{Patch: jsontree.EncodePatch(jsontree.Diff(sent, r.object))}, nil
}
