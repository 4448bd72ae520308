package kubeschema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// CheckKey refuses a key that can be looked up in a Map, but not written to it.
func (t *Type) CheckKey(key string) error {
	name := key
	if t.Keys == AnnotationKeys {
		name = strings.ToLower(key) // Only an annotation's prefix may have capitals.
	}
	if t.Keys == AnyKeys || validation.IsQualifiedName(name) == nil {
		return nil
	}
	return fmt.Errorf(`%.80q is not a valid key: an optional domain and "/", then at most 63 letters, digits and inner "-", "_" or "."`, key)
}

// Admits reports whether a value of this type can be of the given kind, before
// any coercion by Scalar.
func (t *Type) Admits(kind jsontree.Kind) bool {
	switch t.Shape {
	case Any:
		return true
	case Bool:
		return kind == jsontree.Bool
	case Int, Float:
		return kind == jsontree.Number
	case String:
		return kind == jsontree.String
	case Quantity, IntOrString:
		return kind == jsontree.Number || kind == jsontree.String
	case List:
		return kind == jsontree.Array || t.Guess
	default:
		return kind == jsontree.Object || t.Guess
	}
}

// Fits reports whether a value, and all that is in it, can be of this type as it is. Fields that the type lacks pass.
func (t *Type) Fits(value *jsontree.Node) bool {
	if value.IsNull() {
		return true
	}
	if !t.Admits(value.Kind()) {
		return false
	}
	if value.IsScalar() {
		_, err := t.Scalar(value, "")
		return err == nil
	}
	misfitField := func(m jsontree.Member) bool { return !t.Child(m.Key).Fits(m.Value) }
	misfitItem := func(item *jsontree.Node) bool { return !t.Item().Fits(item) }
	return !slices.ContainsFunc(value.Members(), misfitField) && !slices.ContainsFunc(value.Items(), misfitItem)
}

// Mismatch is the error for a value that the type does not admit.
func (t *Type) Mismatch(value *jsontree.Node) error {
	return fmt.Errorf("want %s, got %s", t.Shape, Describe(value))
}

// Describe shows a value in a message, briefly.
func Describe(value *jsontree.Node) string {
	if !value.IsScalar() {
		return value.Kind().String()
	}
	if text := string(value.JSON()); len(text) <= 64 {
		return text
	}
	return fmt.Sprintf("%.60q...", value.Text())
}

// Scalar checks a boolean, number or string, and returns it as it is to be written.
// Where a string is wanted, an integer or boolean becomes its text. spelling is how
// a file wrote the value, or "" if it comes from no file. A value whose text differs
// from that is refused: YAML reads 010 as 8, and "8" is not what its author meant.
func (t *Type) Scalar(value *jsontree.Node, spelling string) (*jsontree.Node, error) {
	isFraction := value.Kind() == jsontree.Number && !value.IsInteger()
	if t.Shape == String && value.Kind() != jsontree.String {
		if spelling != "" && spelling != value.Text() {
			return nil, fmt.Errorf("want a string, but YAML reads %s as %s; quote it", spelling, value.Text())
		}
		if isFraction {
			return nil, fmt.Errorf("%w; quote it", t.Mismatch(value))
		}
		value = jsontree.NewString(value.Text())
	}
	refusesFractions := t.Shape == Int || t.Shape == IntOrString
	if !t.Admits(value.Kind()) || (isFraction && refusesFractions) {
		return nil, t.Mismatch(value)
	}
	return value, t.validate(value)
}

func (t *Type) validate(value *jsontree.Node) error {
	switch {
	case t.Shape == Quantity:
		if _, ok := ParseQuantity(value); !ok {
			return fmt.Errorf("%s is not a quantity such as 500m, 2 or 128Mi", Describe(value))
		}
	case t.Enum != nil && !slices.Contains(t.Enum, value.Text()):
		return t.enumError(value)
	case t.Label && validation.IsValidLabelValue(value.Text()) != nil:
		return fmt.Errorf(`%s is not a label value: at most 63 letters, digits and inner "-", "_" or "."`, Describe(value))
	case t.Go != nil:
		target := reflect.New(t.Go).Interface()
		if err := json.UnmarshalCaseSensitivePreserveInts(value.JSON(), target); err != nil {
			return fmt.Errorf("%s is not a valid %s", Describe(value), goTypeName(t.Go))
		}
	}
	return nil
}

func goTypeName(t reflect.Type) string {
	if t.Kind() == reflect.Slice {
		return "base64 string"
	}
	return t.Name()
}
