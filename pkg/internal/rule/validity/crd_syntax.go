package validity

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/parser"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// CheckCRDSyntax refuses a CRD whose x-kubernetes-validations are not CEL. It is for
// a CRD from a file, which no API server has checked. Such a validation would fail on
// every object, edited or not, so it would never count against an edit, and nobody
// would learn that it is broken.
func CheckCRDSyntax(crd *apiextensionsv1.CustomResourceDefinition) error {
	celParser, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
	if err != nil {
		return err
	}
	var errs []error
	for _, version := range crd.Spec.Versions {
		if version.Schema == nil {
			continue
		}
		for _, rule := range validationRules(version.Schema.OpenAPIV3Schema) {
			_, issues := celParser.Parse(common.NewTextSource(rule))
			if found := issues.GetErrors(); len(found) > 0 {
				errs = append(errs, fmt.Errorf("x-kubernetes-validations: %+.100q is not CEL: %s", rule, found[0].Message))
			}
		}
	}
	return errors.Join(errs...)
}

func validationRules(props *apiextensionsv1.JSONSchemaProps) []string {
	if props == nil {
		return nil
	}
	var rules []string
	for _, validation := range props.XValidations {
		rules = append(rules, validation.Rule)
	}
	for _, property := range props.Properties {
		rules = append(rules, validationRules(&property)...)
	}
	if props.Items != nil {
		rules = append(rules, validationRules(props.Items.Schema)...)
	}
	if props.AdditionalProperties != nil {
		rules = append(rules, validationRules(props.AdditionalProperties.Schema)...)
	}
	return rules
}
