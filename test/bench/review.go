package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/kubegraft/kubegraft/test/bench/baseline"
	"github.com/kubegraft/kubegraft/test/helpers/reply"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var (
	//go:embed testdata/*.json
	samples embed.FS
	//go:embed testdata/rules.yaml
	sampleRules string

	sampleNames = []string{"small", "typical", "update", "large", "noop"}
)

// review is an AdmissionReview of a Deployment, and what must become of it.
type review struct {
	text []byte
	want func(*appsv1.Deployment)
}

// sample returns a review as a real API server sent it, for sampleRules.
func sample(name string) review {
	text, err := samples.ReadFile("testdata/" + name + ".json")
	utilruntime.Must(err)
	return review{text: text, want: baseline.Edit}
}

// with returns the review after the same edit to its object and any oldObject.
func (r review) with(edit func(*appsv1.Deployment)) review {
	var envelope admissionv1.AdmissionReview
	utilruntime.Must(json.Unmarshal(r.text, &envelope))
	for _, object := range []*runtime.RawExtension{&envelope.Request.Object, &envelope.Request.OldObject} {
		if object.Raw == nil {
			continue
		}
		var deployment appsv1.Deployment
		utilruntime.Must(json.Unmarshal(object.Raw, &deployment))
		edit(&deployment)
		*object = runtime.RawExtension{Object: &deployment}
	}
	text, err := json.Marshal(envelope)
	utilruntime.Must(err)
	return review{text: text, want: r.want}
}

// check applies each reply as the API server would, and compares the outcome.
func (r review) check(replies map[string]bool) error {
	var sent admissionv1.AdmissionReview
	utilruntime.Must(json.Unmarshal(r.text, &sent))
	var want appsv1.Deployment
	utilruntime.Must(json.Unmarshal(sent.Request.Object.Raw, &want))
	r.want(&want)
	for text := range replies {
		got, err := reply.Deployment(sent.Request, []byte(text))
		if err == nil && !reflect.DeepEqual(testenv.WithoutRecords(got), &want) {
			err = errors.New("the object is not as it should be")
		}
		if err != nil {
			return fmt.Errorf("wrong reply: %w: %.2000s", err, text)
		}
	}
	return nil
}
