package webhook

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

func logInto(log *strings.Builder) logr.Logger {
	return funcr.New(func(_, line string) { log.WriteString(line + "\n") }, funcr.Options{})
}

func failureOf(rule string) engine.Result {
	return engine.Result{Trace: []engine.RuleTrace{{Rule: rule, Outcome: engine.Failed}}}
}

func TestAFailureIsLoggedWithItsCauseAndObject(t *testing.T) {
	rules, err := engine.Parse("rules.yaml", []byte(`
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: tiers}
spec:
  match: {kinds: [ConfigMap]}
  steps:
    - when: "{'a': true}[object.data.password]"
      set: {data: {tier: gold}}
`))
	if err != nil {
		t.Fatal(err)
	}
	withMetadata := func(metadata string) string {
		return reviewOf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":` + metadata + `,"data":{"password":"hunter2"}}`)
	}
	for names, review := range map[string]string{
		`"name"="web"`:          edited(withMetadata(`{"name":"web"}`), `"operation"`, `"name":"web","operation"`),
		`"generateName"="web-"`: withMetadata(`{"generateName":"web-"}`),
	} {
		var log strings.Builder
		admit(t, NewHandler(engine.New(rules, engine.Options{}), Options{Logger: logInto(&log)}), review)
		for _, want := range []string{`"rule"="tiers"`, `"cause"=`, "no such key", names} {
			if !strings.Contains(log.String(), want) {
				t.Errorf("the log lacks %s:\n%s", want, &log)
			}
		}
		if strings.Contains(log.String(), "hunter2") {
			t.Errorf("the log quotes the object:\n%s", &log)
		}
	}
}

func TestLinesThatRepeatAreLeftOutAndCounted(t *testing.T) {
	tests := map[string]struct {
		result       engine.Result
		review, says string
	}{
		"a failed rule": {failureOf("noisy"), reviewOf(`{}`), `"rule"="noisy"`},
		"a fault beside a patch": {
			engine.Result{Patch: patched.Patch, Fault: &engine.Fault{Kind: engine.FaultPanic}}, reviewOf(`{}`), `"fault"="panic"`,
		},
		"a refusal": {engine.Result{}, "{", `"status"=400`},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log strings.Builder
				handler := NewHandler(always(test.result), Options{Logger: logInto(&log)})
				for range logBurst + 90 {
					post(handler, "/", test.review)
				}
				if lines := strings.Count(log.String(), test.says); lines != logBurst {
					t.Errorf("%d lines, want %d:\n%s", lines, logBurst, &log)
				}

				for _, omitted := range []string{`"omitted"=90`, `"omitted"=1`} {
					log.Reset()
					<-time.After(logInterval)
					post(handler, "/", test.review)
					post(handler, "/", test.review)
					if strings.Count(log.String(), test.says) != 1 || !strings.Contains(log.String(), omitted+" ") {
						t.Errorf("want one line, with %s:\n%s", omitted, &log)
					}
				}
			})
		})
	}
}

func TestANoisyRuleDoesNotHideAnother(t *testing.T) {
	var log strings.Builder
	reviews := newReviewLog(logInto(&log))
	for range 10 * logBurst {
		reviews.result(&admissionv1.AdmissionRequest{}, failureOf("noisy"))
	}
	reviews.result(&admissionv1.AdmissionRequest{}, failureOf("quiet"))
	if !strings.Contains(log.String(), `"rule"="quiet"`) {
		t.Errorf("the log lacks the second rule:\n%s", &log)
	}
}

func TestLogsHoldNothingOfTheObject(t *testing.T) {
	const secret = "hunter2"
	var log strings.Builder
	logger := funcr.New(func(_, line string) { log.WriteString(line + "\n") }, funcr.Options{Verbosity: 9})
	for _, mutator := range []mutatorFunc{
		always(engine.Result{
			Denial: secret, Warnings: []string{secret},
			Trace: []engine.RuleTrace{{Rule: "failing", Outcome: engine.Failed, Reason: secret, Paths: []string{secret}}},
		}),
		func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) {
			return engine.Result{}, errors.New(secret)
		},
		func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) { panic(secret) },
	} {
		handler := NewHandler(mutator, Options{Logger: logger})
		post(handler, "/", reviewOf(`{"data":{"password":"hunter2"}}`))
		post(handler, "/", reviewOf(`{"hunter2":1,"hunter2":1}`))
	}
	if strings.Contains(log.String(), secret) {
		t.Errorf("the log quotes the object:\n%s", &log)
	}
	for _, want := range []string{`"rule"="failing"`, "the object is malformed", "not a valid AdmissionReview", `"fault"="panic"`} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %s:\n%s", want, &log)
		}
	}
}

func TestAHugeNameDoesNotFloodTheLog(t *testing.T) {
	logged := 0
	logger := funcr.New(func(_, line string) { logged += len(line) }, funcr.Options{Verbosity: 1})
	huge := strings.Repeat("x", 100_000)
	admit(t, NewHandler(always(patched), Options{Logger: logger}),
		edited(reviewOf(`{}`), `"u1"`, `"`+huge+`","name":"`+huge+`","namespace":"`+huge+`"`))
	if logged == 0 || logged > 2000 {
		t.Errorf("logged %d bytes", logged)
	}
}
