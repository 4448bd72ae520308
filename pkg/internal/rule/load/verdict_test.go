package load

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// catalogWithWidgets has a custom kind whose spec has a size, and no replicas.
func catalogWithWidgets(t *testing.T) *kubeschema.Catalog {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	testenv.Must(t, yaml.Unmarshal([]byte(`spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema:
    {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}`), crd))
	return kubeschema.NewCatalog(crd)
}

func scaleOf(kinds string) string {
	return `{match: {kinds: [` + kinds + `]}, steps: [{set: {spec: {replicas: 2}}}]}`
}

func definitionsOf(t *testing.T, text string) []rule.Definition {
	definitions, err := rule.Read("rules.yaml", []byte(text))
	testenv.Must(t, err)
	return definitions
}

func TestVerdictsOnMutations(t *testing.T) {
	type outcome struct {
		runsOn                          string
		invalid, unsupported, nameTaken bool
	}
	tests := map[string]struct {
		name, spec string
		want       outcome
		wantErr    string
	}{
		"a good rule": {
			name: "a", spec: scaleOf("Deployment"), want: outcome{runsOn: "Deployment"}, wantErr: "<nil>",
		},
		"a mistake": {
			name: "a", spec: scaleOf("Pod"), want: outcome{invalid: true}, wantErr: `unknown field "replicas"`,
		},
		"a CRD that does not fit, beside a kind that does": {
			name: "a", spec: scaleOf("Deployment, example.com/Widget"),
			want: outcome{runsOn: "Deployment", unsupported: true}, wantErr: "does not run on example.com/Widget",
		},
		"a CRD that does not fit, alone": {
			name: "a", spec: scaleOf("example.com/Widget"), want: outcome{invalid: true}, wantErr: `unknown field "replicas"`,
		},
		"the name of a rule in the files": {
			name: "taken", spec: scaleOf("Deployment"), want: outcome{nameTaken: true}, wantErr: `named "taken", which runs instead`,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			definition := definitionsOf(t, ruleText(test.name, test.spec))[0]
			verdict := JudgeMutation(definition, sets.New("taken"), catalogWithWidgets(t))

			got := outcome{invalid: verdict.Invalid(), unsupported: verdict.Unsupported(), nameTaken: verdict.NameTaken()}
			if verdict.Runs() {
				got.runsOn = rule.KindNames(verdict.Rule.Kinds)
			}
			if got != test.want || verdict.Definition.Name() != test.name {
				t.Errorf("got %+v for %q, want %+v", got, verdict.Definition.Name(), test.want)
			}
			if !strings.Contains(fmt.Sprint(verdict.Err), test.wantErr) {
				t.Errorf("the error is %v, want one with %q", verdict.Err, test.wantErr)
			}
		})
	}
}

func TestACommandRefusesAFileRuleThatDoesNotFitOneOfItsCRDs(t *testing.T) {
	definitions := definitionsOf(t, ruleText("a", scaleOf("Deployment, example.com/Widget")))
	_, err := JudgeAll(definitions, catalogWithWidgets(t))
	if err == nil || !strings.Contains(err.Error(), `unknown field "replicas"`) {
		t.Errorf("the error is %v, want the unknown field", err)
	}
}

func TestTheRunningSetLeavesOutWhatDoesNotRun(t *testing.T) {
	catalog := kubeschema.NewCatalog()
	var verdicts []Verdict
	for _, definition := range definitionsOf(t, ruleText("bad", scaleOf("Pod"))+ruleText("good", scaleOf("Deployment"))) {
		verdicts = append(verdicts, Judge(definition, catalog))
	}
	set, err := RunningSet(catalog, verdicts)
	testenv.Must(t, err)
	if rules := set.Rules(); len(rules) != 1 || rules[0].Name != "good" {
		t.Errorf("%d rules run, want the good one alone", len(rules))
	}
}
