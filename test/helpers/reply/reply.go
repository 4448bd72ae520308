// Package reply reads a webhook's answer as the API server would.
package reply

import (
	"encoding/json"
	"errors"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
)

// Deployment returns the request's object as the reply leaves it. Anything but
// an admission without warnings is an error.
func Deployment(request *admissionv1.AdmissionRequest, reply []byte) (*appsv1.Deployment, error) {
	var envelope admissionv1.AdmissionReview
	if err := json.Unmarshal(reply, &envelope); err != nil {
		return nil, err
	}
	response, object := envelope.Response, request.Object.Raw
	if response == nil || response.UID != request.UID || !response.Allowed || len(response.Warnings) > 0 {
		return nil, errors.New("not a plain admission of this request")
	}
	if response.Patch != nil {
		patch, err := jsonpatch.DecodePatch(response.Patch)
		if err != nil {
			return nil, err
		}
		if object, err = patch.Apply(object); err != nil {
			return nil, err
		}
	}
	var deployment appsv1.Deployment
	return &deployment, json.Unmarshal(object, &deployment)
}
