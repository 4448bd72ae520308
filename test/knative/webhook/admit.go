package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"knative.dev/pkg/apis"
	"knative.dev/serving/pkg/apis/config"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"
)

// resource is a Service or a Configuration.
type resource interface {
	apis.Defaultable
	apis.Validatable
}

// admitFunc fills in the response to a request, or returns the reason to refuse it.
type admitFunc func(ctx context.Context, request *admissionv1.AdmissionRequest, response *admissionv1.AdmissionResponse) error

func handler(settings *config.Config, admit admitFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "the body is not an AdmissionReview with a request", http.StatusBadRequest)
			return
		}
		response := &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		if err := admit(config.ToContext(r.Context(), settings), review.Request, response); err != nil {
			response.Allowed = false
			response.Result = &apierrors.NewBadRequest(err.Error()).ErrStatus
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response}); err != nil {
			log.Print(err)
		}
	}
}

// setDefaults patches the object into what Knative's Go types make of it. So, as with
// Knative's own webhook, zero values come and go, and quantities take their canonical form.
func setDefaults(ctx context.Context, request *admissionv1.AdmissionRequest, response *admissionv1.AdmissionResponse) error {
	object, oldObject, err := decode(request)
	if err != nil {
		return err
	}
	if oldObject != nil {
		// Knative does this too, so that a default which is new does not count as the user's change.
		oldObject.SetDefaults(ctx)
	}
	object.SetDefaults(within(ctx, request, oldObject))

	defaulted, err := json.Marshal(object)
	if err != nil {
		return err
	}
	operations, err := jsonpatch.CreatePatch(request.Object.Raw, defaulted)
	if err != nil {
		return err
	}
	response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	response.Patch, err = json.Marshal(operations)
	return err
}

func validate(ctx context.Context, request *admissionv1.AdmissionRequest, response *admissionv1.AdmissionResponse) error {
	object, oldObject, err := decode(request)
	if err != nil {
		return err
	}
	problems := object.Validate(within(ctx, request, oldObject))
	for _, warning := range problems.Filter(apis.WarningLevel).WrappedErrors() {
		response.Warnings = append(response.Warnings, warning.Error())
	}
	if refusal := problems.Filter(apis.ErrorLevel); refusal != nil {
		return fmt.Errorf("validation failed: %w", refusal)
	}
	return nil
}

// within tells Knative's code who writes, and which stored object, if any, the write replaces.
func within(ctx context.Context, request *admissionv1.AdmissionRequest, oldObject resource) context.Context {
	ctx = apis.WithUserInfo(ctx, &request.UserInfo)
	switch {
	case oldObject == nil:
		return apis.WithinCreate(ctx)
	case request.SubResource != "":
		return apis.WithinSubResourceUpdate(ctx, oldObject, request.SubResource)
	default:
		return apis.WithinUpdate(ctx, oldObject)
	}
}

// decode returns a nil oldObject for a create.
func decode(request *admissionv1.AdmissionRequest) (object, oldObject resource, err error) {
	switch request.Kind.Kind {
	case "Service":
		object, oldObject = &servingv1.Service{}, &servingv1.Service{}
	case "Configuration":
		object, oldObject = &servingv1.Configuration{}, &servingv1.Configuration{}
	default:
		return nil, nil, fmt.Errorf("unhandled kind %s", request.Kind)
	}
	if err := json.Unmarshal(request.Object.Raw, object); err != nil {
		return nil, nil, err
	}
	if request.Operation == admissionv1.Create {
		return object, nil, nil
	}
	return object, oldObject, json.Unmarshal(request.OldObject.Raw, oldObject)
}
