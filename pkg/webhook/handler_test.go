package webhook

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

type mutatorFunc func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error)

func (f mutatorFunc) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	return f(ctx, request)
}

func always(result engine.Result) mutatorFunc {
	return func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) { return result, nil }
}

var patched = engine.Result{
	Patch: []byte(`[{"op":"add","path":"/data","value":{"a":"<b>"}}]`),
	Trace: []engine.RuleTrace{{Rule: "first", Outcome: engine.Applied}, {Rule: "idle", Outcome: engine.Unchanged}},
}

func reviewOf(object string) string {
	return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"u1",` +
		`"kind":{"version":"v1","kind":"ConfigMap"},"operation":"CREATE","oldObject":null,"object":` + object + `}}`
}

func edited(review, from, to string) string { return strings.Replace(review, from, to, 1) }

func post(handler http.Handler, target, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func admit(t *testing.T, handler http.Handler, body string) admissionv1.AdmissionReview {
	t.Helper()
	recorder := post(handler, "/", body)
	var reply admissionv1.AdmissionReview
	if err := json.Unmarshal(recorder.Body.Bytes(), &reply); err != nil || recorder.Code != http.StatusOK {
		t.Fatalf("HTTP %d: %s: %v", recorder.Code, recorder.Body, err)
	}
	return reply
}

func TestAnswers(t *testing.T) {
	tests := map[string]struct {
		mutator mutatorFunc
		want    admissionv1.AdmissionResponse
	}{
		"unchanged": {always(engine.Result{}), admissionv1.AdmissionResponse{Allowed: true}},
		"patched": {always(patched), admissionv1.AdmissionResponse{
			Allowed: true, Patch: patched.Patch, PatchType: new(admissionv1.PatchTypeJSONPatch),
			AuditAnnotations: map[string]string{"applied.first": "first"},
		}},
		"patched, though one rule panicked": {
			always(engine.Result{Patch: patched.Patch, Trace: patched.Trace, Fault: &engine.Fault{Kind: engine.FaultPanic}}),
			admissionv1.AdmissionResponse{
				Allowed: true, Patch: patched.Patch, PatchType: new(admissionv1.PatchTypeJSONPatch),
				AuditAnnotations: map[string]string{"applied.first": "first"},
			},
		},
		"denied, with no patch": {
			always(engine.Result{Denial: "no \xff", Patch: patched.Patch, Warnings: []string{"and\nalso"}}),
			admissionv1.AdmissionResponse{
				Result:   &metav1.Status{Status: "Failure", Code: 403, Reason: "Forbidden", Message: "no \ufffd"},
				Warnings: []string{"and also"},
			},
		},
		"a panic admits": {
			func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) { panic("broken") },
			admissionv1.AdmissionResponse{
				Allowed:  true,
				Warnings: []string{"kubegraft: internal error, so the object is unchanged; see the webhook's log"},
			},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			for _, version := range []string{"admission.k8s.io/v1", "admission.k8s.io/v1beta1"} {
				got := admit(t, NewHandler(test.mutator, Options{}), edited(reviewOf(`{}`), "admission.k8s.io/v1", version))
				test.want.UID = "u1"
				want := admissionv1.AdmissionReview{Response: &test.want}
				want.APIVersion, want.Kind = version, "AdmissionReview"
				if diff := cmp.Diff(want, got); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestMalformedReviewsAreRefused(t *testing.T) {
	good := reviewOf(`{"data":{}}`)
	tests := map[string]struct{ body, says string }{
		"empty":              {"", "unexpected EOF"},
		"truncated":          {good[:len(good)-5], "unexpected EOF"},
		"trailing text":      {good + "{}", "after top-level value"},
		"null":               {"null", "kind must be AdmissionReview"},
		"a list":             {"[]", "not a valid AdmissionReview"},
		"another version":    {edited(good, "k8s.io/v1", "k8s.io/v2"), "apiVersion must be"},
		"no request":         {edited(good, `"request"`, `"Request"`), "request is missing"},
		"no uid":             {edited(good, "u1", ""), "request.uid is missing"},
		"a numeric uid":      {edited(good, `"u1"`, "1"), "/request/uid"},
		"no kind":            {edited(good, "ConfigMap", ""), "request.kind is missing"},
		"unknown operation":  {edited(good, "CREATE", "PATCH"), "request.operation must be"},
		"no object":          {edited(good, `"object"`, `"other"`), "request.object must be a JSON object"},
		"null object":        {reviewOf("null"), "request.object must be a JSON object"},
		"list object":        {reviewOf("[{}]"), "request.object must be a JSON object"},
		"string object":      {reviewOf(`"{}"`), "request.object must be a JSON object"},
		"numeric oldObject":  {edited(good, "null", "7"), "request.oldObject must be"},
		"no oldObject":       {edited(good, "CREATE", "UPDATE"), "request.oldObject is missing"},
		"duplicate object":   {reviewOf(`{},"object":{}`), "duplicate"},
		"duplicate key":      {reviewOf(`{"a":[{"b":1,"\u0062":2}]}`), `duplicate object member name "b"`},
		"duplicate, old":     {edited(good, "null", `{"a":1,"a":1}`), "duplicate"},
		"invalid UTF-8":      {reviewOf("{\"a\":\"\xff\"}"), "invalid UTF-8"},
		"200,000 levels":     {reviewOf(strings.Repeat(`{"a":`, 200_000) + "1" + strings.Repeat("}", 200_000)), "max depth"},
		"200,000 open lists": {reviewOf(strings.Repeat("[", 200_000)), "max depth"},
	}
	handler := NewHandler(always(patched), Options{})
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := post(handler, "/", test.body)
			if text := got.Body.String(); got.Code != http.StatusBadRequest || !strings.Contains(text, test.says) || len(text) > 400 {
				t.Errorf("HTTP %d: %.500s\nwant 400, and briefly %q", got.Code, text, test.says)
			}
		})
	}
}

func TestDeleteAndConnectNeedNoObject(t *testing.T) {
	for _, operation := range []string{"DELETE", "CONNECT"} {
		reply := admit(t, NewHandler(always(engine.Result{}), Options{}), edited(reviewOf("null"), "CREATE", operation))
		if !reply.Response.Allowed {
			t.Errorf("%s is not allowed", operation)
		}
	}
}

func TestBadHeadersAreRefused(t *testing.T) {
	tests := []struct {
		method, target, contentType string
		want                        int
	}{
		{"GET", "/", "application/json", http.StatusMethodNotAllowed},
		{"POST", "/", "", http.StatusUnsupportedMediaType},
		{"POST", "/", "application/yaml", http.StatusUnsupportedMediaType},
		{"POST", "/?timeout=soon", "application/json", http.StatusBadRequest},
		{"POST", "/?timeout=-1s", "application/json", http.StatusBadRequest},
	}
	for _, test := range tests {
		request := httptest.NewRequest(test.method, test.target, strings.NewReader(reviewOf(`{}`)))
		request.Header.Set("Content-Type", test.contentType)
		got := httptest.NewRecorder()
		NewHandler(always(patched), Options{}).ServeHTTP(got, request)
		if got.Code != test.want {
			t.Errorf("%+v: HTTP %d", test, got.Code)
		}
	}
}

func TestWorkStopsAtTheCallersTimeout(t *testing.T) {
	endless := mutatorFunc(func(ctx context.Context, _ *admissionv1.AdmissionRequest) (engine.Result, error) {
		<-ctx.Done()
		return engine.Result{}, ctx.Err()
	})
	for target, want := range map[string]time.Duration{"/?timeout=3s": 3 * time.Second, "/": defaultTimeout, "/?timeout=1h": maxTimeout} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			got := post(NewHandler(endless, Options{}), target, reviewOf(`{}`))
			if took := time.Since(began); got.Code != http.StatusGatewayTimeout || took != want {
				t.Errorf("%s: HTTP %d after %v, want 504 after %v", target, got.Code, took, want)
			}
		})
	}
}
