package validity

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"sigs.k8s.io/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// CRDValidators runs the API server's own validation of custom kinds. It compiles
// each schema when it is first needed. Its zero value is ready for concurrent use.
type CRDValidators struct {
	mutex    sync.Mutex
	compiled map[*apiextensionsv1.JSONSchemaProps]func() (*crdValidator, error)
}

type crdValidator struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	// rules is nil if the schema has no x-kubernetes-validations.
	rules *cel.Validator
}

func (c *CRDValidators) validatorFor(props *apiextensionsv1.JSONSchemaProps) (*crdValidator, error) {
	c.mutex.Lock()
	compile := c.compiled[props]
	if compile == nil {
		if c.compiled == nil {
			c.compiled = map[*apiextensionsv1.JSONSchemaProps]func() (*crdValidator, error){}
		}
		compile = sync.OnceValues(func() (*crdValidator, error) { return compileCRD(props) })
		c.compiled[props] = compile
	}
	c.mutex.Unlock()
	return compile()
}

func compileCRD(props *apiextensionsv1.JSONSchemaProps) (*crdValidator, error) {
	internal, openAPI, err := compileOpenAPI(props)
	if err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(internal)
	if err != nil {
		return nil, err
	}
	return &crdValidator{structural, openAPI, cel.NewValidator(structural, true, celconfig.PerCallLimit)}, nil
}

func compileOpenAPI(props *apiextensionsv1.JSONSchemaProps) (*apiextensions.JSONSchemaProps, validation.SchemaValidator, error) {
	internal := &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, internal, nil); err != nil {
		return nil, nil, err
	}
	validator, _, err := validation.NewSchemaValidator(internal)
	return internal, validator, err
}

func (c *CRDValidators) check(ctx context.Context, object *value) {
	validator, err := c.validatorFor(object.t.OpenAPI)
	if err != nil {
		return // No API server would have accepted this CRD, so it has nothing to say of the object.
	}
	r := object.report
	problems := problemsOf(object, validator.validate(ctx, object.node, r.oldObject))
	if len(problems) > 0 && r.isUpdate() {
		// A problem that the same object would not have on CREATE comes from a rule about changes.
		ofNewObject := SetOf(problemsOf(object, validator.validate(ctx, object.node, nil)))
		for i := range problems {
			problems[i].Frozen = !ofNewObject.Has(problems[i])
		}
	}
	r.problems = append(r.problems, problems...)
}

// validate validates an update of old to edited or, if old is nil, its creation.
func (v *crdValidator) validate(ctx context.Context, edited, old *jsontree.Node) field.ErrorList {
	object := v.decode(edited)
	errs := listtype.ValidateListSetsAndMaps(nil, v.structural, object)
	var oldObject any
	var options []cel.Option
	if old == nil {
		errs = append(errs, validation.ValidateCustomResource(nil, object, v.openAPI)...)
	} else {
		// An update may keep a value that the CRD has since come to forbid.
		oldObject = v.decode(old)
		both := common.NewCorrelatedObject(object, oldObject, &model.Structural{Structural: v.structural})
		ofSchema := validation.ValidateCustomResourceUpdate(nil, object, oldObject, v.openAPI, validation.WithRatcheting(both))
		errs = append(errs, ofSchema...)
		options = append(options, cel.WithRatcheting(both))
	}
	// The API server skips the CRD's CEL rules for an object that breaks the schema. Here
	// they always run. Otherwise an edit that makes the object fit the schema would be
	// blamed for everything that those rules then find.
	ofRules, _ := v.rules.Validate(ctx, nil, v.structural, object, oldObject, celconfig.RuntimeCELCostBudget, options...)
	return append(errs, ofRules...)
}

// decode returns an object as the API server has it by the time that it validates.
func (v *crdValidator) decode(tree *jsontree.Node) map[string]any {
	var object map[string]any
	_ = json.UnmarshalCaseSensitivePreserveInts(tree.JSON(), &object) // The tree is a JSON object.
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	defaulting.Default(object, v.structural)
	return object
}
