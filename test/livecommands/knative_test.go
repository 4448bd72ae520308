package livecommands

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	naivePatch = `[
  {"op": "add", "path": "/spec/template/metadata/annotations/autoscaling.knative.dev/min-scale", "value": 1},
  {"op": "replace", "path": "/spec/template/metadata/annotations/autoscaling.knative.dev/max-scale", "value": 5}]`

	minScale = "autoscaling.knative.dev/min-scale"
	maxScale = "autoscaling.knative.dev/max-scale"
)

// waysToScale all ask for a scale from 1 to 5.
var waysToScale = map[string][]string{
	"flags": {"--min-scale", "1", "--max-scale", "5"},
	"set": {
		"--set", `spec.template.metadata.annotations["` + minScale + `"]=1`,
		"--set", `spec.template.metadata.annotations["` + maxScale + `"]=5`,
	},
	"patch": {"--patch", naivePatch},
}

func (s space) expectAnnotations(service *unstructured.Unstructured, want map[string]string) {
	s.t.Helper()
	got, _, err := unstructured.NestedStringMap(s.reread(service).Object, "spec", "template", "metadata", "annotations")
	testenv.Must(s.t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("annotations (-want +got):\n%s", diff)
	}
}

func (s space) annotate(service *unstructured.Unstructured, key string) error {
	patch := fmt.Appendf(nil, `{"spec": {"template": {"metadata": {"annotations": {%q: "x"}}}}}`, key)
	return cluster.Client.Patch(s.t.Context(), service.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
}

func TestNaivePatchFailsAndRepairedOneApplies(t *testing.T) {
	s := newSpace(t, nil)
	service := s.create(ksvc)
	escaped := `[{"op": "add", "path": "/spec/template/metadata/annotations/autoscaling.knative.dev~1min-scale", "value": "1"}]`
	for _, patch := range []string{naivePatch, escaped} {
		err := cluster.Client.Patch(t.Context(), service.DeepCopy(), client.RawPatch(types.JSONPatchType, []byte(patch)))
		if status, ok := errors.AsType[*apierrors.StatusError](err); !ok || status.ErrStatus.Code != http.StatusUnprocessableEntity {
			t.Fatalf("%s: error = %v, want a 422", patch, err)
		}
	}

	stored, err := s.kubectl("get", "ksvc", "hello", "-o", "json")
	testenv.Must(t, err)
	repaired := run(t, stored, "repair", "-f", "-", "--patch", naivePatch).expect(t, 0, "mended")
	_, err = s.kubectl("patch", "ksvc", "hello", "--type", "json", "-p", repaired.out)
	testenv.Must(t, err)
	s.expectAnnotations(service, map[string]string{minScale: "1", maxScale: "5"})
}

func TestScale(t *testing.T) {
	for name, flags := range waysToScale {
		t.Run(name, func(t *testing.T) {
			args := append([]string{"patch", "ksvc/hello"}, flags...)
			bare, annotated := newSpace(t, nil), newSpace(t, nil)

			service := bare.create(ksvc)
			bare.run(args...).expect(t, 0, "service.serving.knative.dev/hello patched", "rollout")
			bare.expectAnnotations(service, map[string]string{minScale: "1", maxScale: "5"})
			bare.run(args...).expect(t, 0, "unchanged")

			service = annotated.create(ksvc)
			testenv.Must(t, annotated.annotate(service, "own"))
			annotated.run(args...).expect(t, 0)
			annotated.expectAnnotations(service, map[string]string{minScale: "1", maxScale: "5", "own": "x"})
		})
	}
}

// A patch that creates the annotations would wipe those of a writer that came
// between the read and the write.
func TestScaleWhenAnotherWriterComesFirst(t *testing.T) {
	for name, flags := range waysToScale {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t, nil)
			service := s.create(ksvc)
			want := map[string]string{minScale: "1", maxScale: "5"}
			patches := 0
			s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Method == http.MethodPatch && patches < 3 {
					patches++
					key := fmt.Sprint("writer-", patches)
					want[key] = "x"
					if err := s.annotate(service, key); err != nil {
						t.Error(err)
					}
				}
				return false
			}).run(append([]string{"patch", "ksvc/hello"}, flags...)...).expect(t, 0, "after 3 conflicts")
			s.expectAnnotations(service, want)
		})
	}
}

// The stale patch does not even apply, so the server answers 422 and not 409.
func TestScaleWhenAnotherWriterRemovesTheParent(t *testing.T) {
	s := newSpace(t, nil)
	service := s.create(ksvc)
	testenv.Must(t, s.annotate(service, "own"))
	var once sync.Once
	s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPatch {
			once.Do(func() {
				s.run("patch", "ksvc/hello", "--patch", `[{"op": "remove", "path": "/spec/template/metadata"}]`)
			})
		}
		return false
	}).run("patch", "ksvc/hello", "--min-scale=1").expect(t, 0, "after 1 conflict")
	s.expectAnnotations(service, map[string]string{minScale: "1"})
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	s := newSpace(t, nil)
	service := s.create(ksvc)
	want := map[string]string{}
	outcomes := make([]outcome, 8)
	var writers sync.WaitGroup
	for i := range outcomes {
		key := fmt.Sprint("writer-", i)
		want[key] = "x"
		writers.Go(func() {
			outcomes[i] = s.run("patch", "ksvc/hello", "--set", "spec.template.metadata.annotations."+key+"=x")
		})
	}
	writers.Wait()
	for _, o := range outcomes {
		o.expect(t, 0)
	}
	s.expectAnnotations(service, want)
}

func TestBadScale(t *testing.T) {
	s := newSpace(t, nil)
	s.create(ksvc)
	s.create(deployment)
	for args, want := range map[string]string{
		"ksvc/hello --min-scale=5 --max-scale=1": "above --max-scale",
		"ksvc/hello --min-scale=-1":              "--min-scale",
		"deploy/web --min-scale=1":               "Knative",
	} {
		s.run(strings.Fields("patch "+args)...).expect(t, 2, want)
	}
}

func TestPatchGivesUp(t *testing.T) {
	s := newSpace(t, nil)
	service := s.create(ksvc)

	t.Run("after a hundred conflicts", func(t *testing.T) {
		patches := 0
		busy := s.watched(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPatch {
				patches++
				service.SetLabels(map[string]string{"write": fmt.Sprint(patches)})
				if err := cluster.Client.Update(r.Context(), service); err != nil {
					t.Error(err)
				}
			}
			return false
		})
		busy.run("patch", "ksvc/hello", "--min-scale=1").expect(t, 2, "another writer came first 100 times in a row")
		if patches != 100 {
			t.Errorf("%d patches were sent, want 100", patches)
		}
	})

	t.Run("at once on a conflict, if no one else has written", func(t *testing.T) {
		patches := 0
		refusing := s.watched(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodPatch {
				return false
			}
			patches++
			w.WriteHeader(http.StatusConflict)
			return true
		})
		refusing.run("patch", "ksvc/hello", "--min-scale=1").expect(t, 2, "the server reported a conflict")
		if patches != 1 {
			t.Errorf("%d patches were sent, want 1", patches)
		}
	})
}
