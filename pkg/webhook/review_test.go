package webhook

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func sampleReview(tb testing.TB, name string) []byte {
	tb.Helper()
	text, err := os.ReadFile("../../test/bench/testdata/" + name + ".json")
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

func TestObjectsAreNotCopied(t *testing.T) {
	text := sampleReview(t, "update")
	review, refused := decodeReview(text)
	if refused != nil {
		t.Fatal(refused.reason, refused.cause)
	}
	for _, object := range [][]byte{review.Request.Object.Raw, review.Request.OldObject.Raw} {
		if at := bytes.Index(text, object); at < 0 || &text[at] != &object[0] {
			t.Errorf("%.40s… is not part of the review's text", object)
		}
	}
}

// FuzzDecodeReview checks that whatever we accept means the same to Kubernetes.
func FuzzDecodeReview(f *testing.F) {
	f.Add(sampleReview(f, "small"))
	for _, object := range []string{`{"a":["\u003c",1e3,null]}`, `{"a":1,"a":2}`, `null`, `[`} {
		f.Add([]byte(reviewOf(object)))
		f.Add([]byte(edited(edited(reviewOf("null"), "CREATE", "DELETE"), "null", object)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want struct {
			Request *admissionv1.AdmissionRequest `json:"request"`
		}
		err := kubejson.Unmarshal(text, &want)
		got, refused := decodeReview(text)
		if refused != nil {
			return
		}
		if err != nil {
			t.Fatalf("accepted what Kubernetes refuses: %v", err)
		}
		if diff := cmp.Diff(want.Request, got.Request); diff != "" {
			t.Error(diff)
		}
		if raw := want.Request.Object.Raw; raw != nil {
			if alone, err := jsontree.Parse(raw); err != nil || !slices.Equal(leaves(alone), leaves(got.object)) {
				t.Errorf("the object's tree is not that of its text: %v", err)
			}
		}
	})
}

// leaves returns the keys and the scalars of a tree, in their order.
func leaves(node *jsontree.Node) []string {
	found := []string{node.Kind().String(), node.Text()}
	for _, member := range node.Members() {
		found = append(append(found, member.Key), leaves(member.Value)...)
	}
	for _, item := range node.Items() {
		found = append(found, leaves(item)...)
	}
	return found
}

// BenchmarkDecodeReview also measures the second scan of the object, which the engine is spared.
func BenchmarkDecodeReview(b *testing.B) {
	for _, name := range []string{"small", "typical", "large"} {
		b.Run(name, func(b *testing.B) {
			text := sampleReview(b, name)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, refused := decodeReview(text); refused != nil {
					b.Fatal(refused.reason, refused.cause)
				}
			}
		})
		b.Run(name+"/second scan", func(b *testing.B) {
			review, _ := decodeReview(sampleReview(b, name))
			for b.Loop() {
				if _, err := jsontree.Parse(review.Request.Object.Raw); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
