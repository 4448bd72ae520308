package baseline_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/bench/baseline"
)

// BenchmarkHandler compares the two handlers in one process, without a network.
// It is the place to take profiles.
func BenchmarkHandler(b *testing.B) {
	log.SetLogger(logr.Discard())
	rules, err := engine.Parse("rules.yaml", read(b, "rules.yaml"))
	if err != nil {
		b.Fatal(err)
	}
	kubegraft := webhook.NewHandler(engine.New(rules, engine.Options{WholeLists: true}), webhook.Options{})
	for _, name := range []string{"small", "typical", "update", "large", "noop"} {
		review, patched := read(b, name+".json"), name != "noop"
		b.Run(name+"/kubegraft", func(b *testing.B) { measure(b, kubegraft, review, patched) })
		b.Run(name+"/baseline", func(b *testing.B) { measure(b, baseline.NewHandler(), review, patched) })
	}
}

func measure(b *testing.B, handler http.Handler, review []byte, patched bool) {
	b.ReportAllocs()
	for b.Loop() {
		request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, "/mutate", bytes.NewReader(review))
		if err != nil {
			b.Fatal(err)
		}
		request.Header.Set("Content-Type", "application/json")
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)
		reply := recorder.Body.Bytes()
		if !bytes.Contains(reply, []byte(`"allowed":true`)) || bytes.Contains(reply, []byte(`"patch":`)) != patched {
			b.Fatalf("HTTP %d: %s", recorder.Code, reply)
		}
	}
}

func read(b *testing.B, name string) []byte {
	b.Helper()
	text, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		b.Fatal(err)
	}
	return text
}
