package webhook

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// review is an AdmissionReview of either version: v1beta1 has the same fields.
type review struct {
	APIVersion string                         `json:"apiVersion"`
	Kind       string                         `json:"kind"`
	Request    *admissionv1.AdmissionRequest  `json:"request,omitzero"`
	Response   *admissionv1.AdmissionResponse `json:"response,omitzero"`

	// object is the request's, as the engine reads it, or nil.
	object *jsontree.Node
}

// sentReview is a review while it is decoded.
type sentReview struct {
	review
	Request *sentRequest `json:"request"`
}

type sentRequest struct {
	admissionv1.AdmissionRequest
	Object parsedObject `json:"object"`
}

// parsedObject makes the engine's tree during the scan of the review, which spares the object a second one.
type parsedObject struct{ tree *jsontree.Node }

func (o *parsedObject) UnmarshalJSONFrom(decoder *jsontext.Decoder) (err error) {
	o.tree, err = jsontree.ParseNext(decoder)
	return err
}

// inPlace makes a review's oldObject and options point into its text, rather than
// copying them. That is safe because a decoder that is given a byte slice has no
// buffer of its own to reuse.
var inPlace = json.WithUnmarshalers(json.UnmarshalFromFunc(
	func(decoder *jsontext.Decoder, object *runtime.RawExtension) error {
		value, err := decoder.ReadValue()
		if value.Kind() != jsontext.KindNull {
			object.Raw = value
		}
		return err
	}))

// decodeReview reads text in one pass, which also refuses duplicate keys,
// invalid UTF-8 and nesting past 10,000 levels. The result points into text.
func decodeReview(text []byte) (*review, *refusal) {
	var sent sentReview
	if err := json.Unmarshal(text, &sent, inPlace); err != nil {
		return nil, malformed("the body is not a valid AdmissionReview", err)
	}
	r := &sent.review
	if sent.Request != nil {
		r.Request, r.object = &sent.Request.AdmissionRequest, sent.Request.Object.tree
	}
	if !r.object.IsNull() {
		r.Request.Object.Raw = r.object.Source()
	}
	if problem := r.problem(); problem != "" {
		return nil, malformed(problem, nil)
	}
	return r, nil
}

// problem says why a review cannot be answered, or returns "" if it can.
func (r *review) problem() string {
	switch {
	case r.Kind != "AdmissionReview":
		return "kind must be AdmissionReview"
	case r.APIVersion != "admission.k8s.io/v1" && r.APIVersion != "admission.k8s.io/v1beta1":
		return "apiVersion must be admission.k8s.io/v1 or admission.k8s.io/v1beta1"
	case r.Request == nil:
		return "request is missing"
	case r.Request.UID == "":
		return "request.uid is missing"
	case r.Request.Kind.Kind == "":
		return "request.kind is missing"
	case r.Request.OldObject.Raw != nil && !isObject(r.Request.OldObject):
		return "request.oldObject must be a JSON object or null"
	case r.Request.OldObject.Raw == nil && r.Request.Operation == admissionv1.Update:
		return "request.oldObject is missing, and an UPDATE needs it"
	}
	switch r.Request.Operation {
	case admissionv1.Create, admissionv1.Update:
	case admissionv1.Delete, admissionv1.Connect:
		// These need not have an object.
		if r.Request.Object.Raw == nil {
			return ""
		}
	default:
		return "request.operation must be CREATE, UPDATE, DELETE or CONNECT"
	}
	if !isObject(r.Request.Object) {
		return "request.object must be a JSON object"
	}
	return ""
}

func isObject(object runtime.RawExtension) bool {
	return jsontext.Value(object.Raw).Kind() == jsontext.KindBeginObject
}
