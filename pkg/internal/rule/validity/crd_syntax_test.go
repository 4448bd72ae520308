package validity

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func TestCheckCRDSyntax(t *testing.T) {
	for rule, want := range map[string]string{
		"self.?min.orValue(0) <= self.max && self.items.all(i, i > 0)": "",
		"self.min\u00a0<= self.max":                                    `"self.min\u00a0<= self.max" is not CEL`,
	} {
		text := `spec: {versions: [{schema: {openAPIV3Schema: {properties: {parts: {items: {x-kubernetes-validations: [{rule: "` + rule + `"}]}}}}}}]}`
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.UnmarshalStrict([]byte(text), crd); err != nil {
			t.Fatal(err)
		}
		if err := CheckCRDSyntax(crd); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}
