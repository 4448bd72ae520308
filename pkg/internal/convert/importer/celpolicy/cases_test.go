package celpolicy_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/test/helpers/casefile"
	"github.com/kubegraft/kubegraft/test/helpers/celcase"
)

func catalog(t testing.TB) *kubeschema.Catalog {
	t.Helper()
	text, err := os.ReadFile("testdata/gadget-crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(text, crd); err != nil {
		t.Fatal(err)
	}
	return kubeschema.NewCatalog(crd)
}

// heading is what every printed rule starts with, less its notes.
var heading = regexp.MustCompile(`(?m)^(# From the .*|apiVersion: .*|kind: .*|metadata:|  name: .*|spec:)\n`)

// convert returns the notes and the specs of a policy's rules, or else its refusal.
func convert(t testing.TB, policy string, catalog *kubeschema.Catalog) (rules, refusal string) {
	t.Helper()
	input := importer.NewInput()
	if err := input.Add("policy.yaml", []byte(policy)); err != nil {
		return "", err.Error()
	}
	result, err := importer.Import(t.Context(), input, importer.Options{Catalog: catalog, Templates: true})
	if err != nil {
		t.Fatal(err)
	}
	if refused := result.Outcomes[0].Refusal; refused != nil {
		return "", refused.Error()
	}
	rules = heading.ReplaceAllString(string(result.Outcomes[0].Written.YAML), "")
	return strings.ReplaceAll(strings.TrimPrefix(rules, "---"), "\n  ", "\n")[1:], ""
}

func TestCases(t *testing.T) {
	known := catalog(t)
	casefile.Run(t, "testdata/cases/*.yaml", func(c celcase.Case, t *testing.T) {
		rules, refusal := convert(t, c.Policy("policy"), known)
		if (refusal == "") != (c.Refused == "") || !strings.Contains(refusal, c.Refused) {
			t.Fatalf("want the refusal %q, got %q and the rules\n%s", c.Refused, refusal, rules)
		}
		if diff := cmp.Diff(c.Rules, rules); diff != "" {
			t.Errorf("the rules differ (-want +got):\n%s", diff)
		}
	})
}

func TestEveryServedVersion(t *testing.T) {
	const spec = `{"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["*"], "scope": "*"}],
		"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}},
		"mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{immutable: true}"}}]}`
	for _, kind := range []string{celcase.Native, "MutatingPolicy"} {
		for _, version := range []string{"v1alpha1", "v1beta1", "v1"} {
			c := celcase.Case{Kind: kind}
			if err := json.Unmarshal([]byte(spec), &c.Spec); err != nil {
				t.Fatal(err)
			}
			rules, refusal := convert(t, strings.ReplaceAll(c.Policy("policy"), "/v1beta1", "/"+version), kubeschema.NewCatalog())
			if want := "match:\n  kinds: [Secret]\nsteps:\n  - set:\n      immutable: true\n"; rules != want {
				t.Errorf("%s %s: got %s%s", kind, version, rules, refusal)
			}
		}
	}
}
