package validity

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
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
	problems := problemsOf(object, validator.validate(ctx, object.node, r.stored))
	if len(problems) > 0 && r.stored != nil {
		ofNewObject := SetOf(problemsOf(object, validator.validate(ctx, object.node, nil)))
		for i := range problems {
			problems[i].Frozen = !ofNewObject.Has(problems[i])
		}
	}
	r.problems = append(r.problems, problems...)
}

// validate takes nil for the stored object of a CREATE.
func (v *crdValidator) validate(ctx context.Context, edited, stored *jsontree.Node) field.ErrorList {
	object := v.decode(edited)
	errs := listtype.ValidateListSetsAndMaps(nil, v.structural, object)
	var oldObject any
	var options []cel.Option
	if stored == nil {
		errs = append(errs, validation.ValidateCustomResource(nil, object, v.openAPI)...)
	} else {
		// An update may keep a value that the CRD has since come to forbid.
		oldObject = v.decode(stored)
		both := common.NewCorrelatedObject(object, oldObject, &model.Structural{Structural: v.structural})
		errs = append(errs, validation.ValidateCustomResourceUpdate(nil, object, oldObject, v.openAPI, validation.WithRatcheting(both))...)
		options = append(options, cel.WithRatcheting(both))
	}
	// The API server spares itself the CRD's rules where the schema is broken. Here they
	// still run, or an edit that mends the schema would answer for all that they then find.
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

// problemsOf puts the errors in an order of their own, since the validators range over maps.
func problemsOf(object *value, errs field.ErrorList) []Problem {
	var problems []Problem
	for _, err := range errs {
		at := object.follow(err.Field)
		problem := problemAt(at.path(), reasonOf(err))
		// A CRD's own messages can be computed from the object.
		problem.Redacted = "the CRD refuses it: " + strings.ToLower(err.Type.String())
		if at.parent != nil {
			// A missing field comes with its parent, and a CRD's rule may name one field of several that it read.
			problem.Causes = append(problem.Causes, at.parent.path())
		}
		problems = append(problems, problem)
	}
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Error(), b.Error()) })
	return problems
}

// reasonOf leaves out the path that some details repeat, whose indices shift as items are added.
func reasonOf(err *field.Error) string {
	if err.Type == field.ErrorTypeRequired && err.Detail == "" {
		return isRequired
	}
	if _, reason, found := strings.Cut(err.Detail, " in body "); found {
		return reason
	}
	return cmp.Or(err.Detail, strings.ToLower(err.Type.String()))
}

// follow returns the value at a validator's path, such as spec.items[0].labels.a.io/b.
// That does not quote its keys, so they are recognised by looking at the object.
func (v *value) follow(path string) *value {
	path = strings.TrimPrefix(path, ".")
	if path == "" || path == "<nil>" {
		return v
	}
	if inner, bracketed := strings.CutPrefix(path, "["); bracketed {
		token, rest, _ := strings.Cut(inner, "]")
		if v.node.Kind() != jsontree.Array {
			return v.get(token).follow(rest)
		}
		if index, err := strconv.Atoi(token); err == nil && index < len(v.node.Items()) {
			return v.item(index, nil).follow(rest)
		}
		return v
	}
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if v.node.Get(path[:end]) != nil {
			return v.get(path[:end]).follow(path[end:])
		}
	}
	return v.get(path)
}
