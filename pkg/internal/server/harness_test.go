package server

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	admissionv1 "k8s.io/api/admission/v1"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const review = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","operation":"CREATE",
"kind":{"version":"v1","kind":"ConfigMap"},"namespace":"a","object":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}}}`

func TestMain(m *testing.M) {
	controllerlog.SetLogger(logr.Discard())
	log.SetOutput(io.Discard) // Of handshakes that are meant to fail.
	m.Run()
}

// running is a server in this process.
type running struct {
	Options
	t *testing.T
	// stop tells it to stop, drain ends the shutdown delay, and done is closed at the end.
	stop, drain context.CancelFunc
	done        chan struct{}

	mu  sync.Mutex
	log strings.Builder
}

func start(t *testing.T, options Options) *running {
	t.Helper()
	options.Listen, options.MetricsAddress, options.HealthAddress = testenv.FreeAddress(t), testenv.FreeAddress(t), testenv.FreeAddress(t)
	options.Catalog = kubeschema.NewCatalog()
	stopping, stop := context.WithCancel(t.Context())
	serving, drain := context.WithCancel(t.Context())
	r := &running{Options: options, t: t, stop: stop, drain: drain, done: make(chan struct{})}
	r.Logger = funcr.New(func(_, line string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.log.WriteString(line + "\n")
	}, funcr.Options{})
	go func() {
		defer close(r.done)
		if err := run(stopping, serving, r.Options); err != nil {
			t.Errorf("run: %v", err)
		}
	}()
	t.Cleanup(func() { <-r.done })
	testenv.Eventually(t, func() error { return r.probe("/readyz") })
	return r
}

func (r *running) probe(path string) error {
	_, err := testenv.Get("http://" + r.HealthAddress + path)
	return err
}

func (r *running) awaitLog(text string) {
	r.t.Helper()
	testenv.Eventually(r.t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !strings.Contains(r.log.String(), text) {
			return fmt.Errorf("the log lacks %q:\n%s", text, &r.log)
		}
		return nil
	})
}

func trustAnyone() *tls.Config { return &tls.Config{InsecureSkipVerify: true} }

// patch posts the review on a new connection.
func (r *running) patch(config *tls.Config) (string, error) {
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	response, err := client.Post("https://"+r.Listen+"/mutate", "application/json", strings.NewReader(review))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer admissionv1.AdmissionReview
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return "", err
	}
	return string(answer.Response.Patch), nil
}

// sets is a rule that writes value to the ConfigMap's data.
func sets(name, value string) string {
	return fmt.Sprintf("apiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: %s}\nspec:\n  match: {kinds: [ConfigMap]}\n  steps: [{set: {data: {%[1]s: %s}}}]\n", name, value)
}

// writes checks the data that the rules write, which is JSON, or "" for none.
func (r *running) writes(data string) error {
	want := ""
	if data != "" {
		want = `[{"op":"add","path":"/data","value":` + data + `}]`
	}
	got, err := r.patch(trustAnyone())
	if err == nil && testenv.PatchWithoutRecords(got) != want {
		err = fmt.Errorf("the patch is %s, want %s", got, want)
	}
	return err
}

func (r *running) awaitWrites(data string) {
	r.t.Helper()
	testenv.Eventually(r.t, func() error { return r.writes(data) })
}
