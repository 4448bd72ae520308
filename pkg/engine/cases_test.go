package engine

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/test/helpers/casefile"
)

// testCase is one entry of a file in testdata/cases.
type testCase struct {
	// Rules maps a name to a spec. With neither rules nor presets, the DNS preset runs.
	Rules   map[string]json.RawMessage
	Presets []string
	CRD     *apiextensionsv1.CustomResourceDefinition
	// Object is sent with the changes in With. Stored makes the request an
	// UPDATE of Object with those changes.
	Object       json.RawMessage
	With, Stored changes
	// Request overrides fields of the request.
	Request   json.RawMessage
	Namespace *metav1.ObjectMeta
	// Objects are what lookups find, and Images what registries know.
	Objects objectList
	Images  imageTable
	// OwnerSelector is that of whatever controls the object.
	OwnerSelector *metav1.LabelSelector

	// Want is all that differs afterwards.
	Want   changes
	MaxOps int
	// Says is a pattern for the warnings and the denial. Without it there must be none.
	Says   string
	Denied bool
	// Trace, if set, has a line for each rule.
	Trace []string
	// Refused holds words of the error with which the rules must not load.
	Refused []string
}

func TestCases(t *testing.T) {
	casefile.Run(t, "testdata/cases/*.yaml", testCase.run)
}

func (c testCase) run(t *testing.T) {
	rules, err := c.load()
	if (err != nil) != (c.Refused != nil) {
		t.Fatalf("loading: got %v, want a refusal with %q", err, c.Refused)
	}
	for _, word := range c.Refused {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the refusal lacks %q: %v", word, err)
		}
	}
	if err != nil {
		return
	}
	options := Options{Explain: c.Trace != nil, Owners: owners{c.OwnerSelector}, OptOutLabel: "kubegraft.io/ignore"}
	options.Objects, options.BoundPods, options.Registries = c.Objects, c.Objects, c.Images
	if c.Namespace != nil {
		options.Namespaces = &namespaces{meta: c.Namespace}
	}
	sent := c.With.on(t, c.Object)

	// Want is the object as the offline commands leave it. The webhook only adds its records.
	options.Recording = FollowRecord
	plain := c.answer(t, New(rules, options), sent)
	got := replayAsAPIServer(t, sent, plain)
	if diff := cmp.Diff(decode(t, c.Want.on(t, sent)), decode(t, got)); diff != "" {
		t.Errorf("patch %s (-want +got):\n%s", plain.Patch, diff)
	}
	if c.MaxOps > 0 && len(decode(t, plain.Patch).([]any)) > c.MaxOps {
		t.Errorf("more than %d operations: %s", c.MaxOps, plain.Patch)
	}
	options.Recording = WriteRecord
	recorded := replayAsAPIServer(t, sent, c.answer(t, New(rules, options), sent))
	if diff := cmp.Diff(withoutRecords(decode(t, got)), withoutRecords(decode(t, recorded))); diff != "" {
		t.Errorf("with a record (-want +got):\n%s", diff)
	}
}

// answer returns the result for the case's request, which must need no second patch.
func (c testCase) answer(t *testing.T, engine *Engine, sent []byte) Result {
	t.Helper()
	result := mutate(t, engine, c.request(t, sent))
	c.checkAnswer(t, result)
	if again := mutate(t, engine, c.request(t, replayAsAPIServer(t, sent, result))); again.Patch != nil {
		t.Errorf("after %s, a second call patches again: %s", result.Patch, again.Patch)
	}
	return result
}

func (c testCase) load() (*Rules, error) {
	if c.Rules == nil && c.Presets == nil {
		c.Presets = []string{"dns-single-request-reopen"}
	}
	presets := load.Read(nil, c.Presets)
	definitions, err := presets.Definitions, presets.Problems.OrNil()
	for name, spec := range c.Rules {
		text, _ := json.Marshal(map[string]any{
			"apiVersion": v1alpha1.GroupVersion.String(), "kind": "Mutation", "metadata": map[string]string{"name": name}, "spec": spec,
		})
		read, readErr := rule.Read(name+".json", text)
		definitions, err = append(definitions, read...), errors.Join(err, readErr)
	}
	catalog := kubeschema.NewCatalog()
	if c.CRD != nil {
		catalog = kubeschema.NewCatalog(c.CRD)
	}
	set, compileErr := rule.CompileAll(definitions, catalog)
	return (*Rules)(set), errors.Join(err, compileErr)
}

func (c testCase) request(t *testing.T, object []byte) *admissionv1.AdmissionRequest {
	t.Helper()
	var stored []byte
	if c.Stored != nil {
		stored = c.Stored.on(t, c.Object)
	}
	request := newRequest(t, object, stored)
	if c.Request != nil {
		if err := json.Unmarshal(c.Request, request); err != nil {
			t.Fatal(err)
		}
	}
	return request
}

func (c testCase) checkAnswer(t *testing.T, result Result) {
	t.Helper()
	if (result.Denial != "") != c.Denied {
		t.Errorf("denial is %q, want one: %t", result.Denial, c.Denied)
	}
	if c.Want == nil && result.Patch != nil {
		t.Errorf("needless patch: %s", result.Patch)
	}
	said := strings.Join(result.Warnings, " ") + result.Denial
	if !regexp.MustCompile(c.Says).MatchString(said) || c.Says == "" && said != "" {
		t.Errorf("said %q, want %q", said, c.Says)
	}
	if diff := cmp.Diff(c.Trace, traceLines(result)); c.Trace != nil && diff != "" {
		t.Errorf("trace (-want +got):\n%s", diff)
	}
}

func traceLines(result Result) (lines []string) {
	for _, trace := range result.Trace {
		words := append([]string{trace.Rule, string(trace.Outcome), trace.Reason}, trace.Paths...)
		for _, hold := range trace.Held {
			words = append(words, string(hold.Guard)+":"+hold.Path)
		}
		for _, left := range trace.StoodBack {
			words = append(words, "stood back:"+left.Path+" ("+left.Reason+")")
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}
