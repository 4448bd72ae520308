package kubeschema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// structField names a field of a struct of k8s.io/api by its key in JSON.
type structField struct {
	owner reflect.Type
	key   string
}

func fieldOf[Owner any](key string) structField {
	return structField{reflect.TypeFor[Owner](), key}
}

// fieldEnums has the fields that accept other values than their Go type suggests.
var fieldEnums = map[structField][]string{
	fieldOf[corev1.ContainerResizePolicy]("resourceName"):             {"cpu", "memory"},
	fieldOf[batchv1.PodFailurePolicyOnPodConditionsPattern]("status"): {"", "False", "True", "Unknown"},
	fieldOf[rbacv1.RoleRef]("kind"):                                   {"ClusterRole", "Role"},
	fieldOf[rbacv1.Subject]("kind"):                                   {"Group", "ServiceAccount", "User"},
	fieldOf[storagev1.StorageClass]("reclaimPolicy"):                  {"", "Delete", "Retain"},
	// The API server replaces managed fields that it cannot read.
	fieldOf[metav1.ManagedFieldsEntry]("operation"): nil,
}

// typeEnum returns the values of a string type of k8s.io/api, or nil if it may have any.
func typeEnum(goType reflect.Type) []string {
	return upstreamEnum(qualifiedName(goType))
}

// fieldEnum returns the values that a field accepts, given those of its type.
func fieldEnum(name structField, field *Field) []string {
	if values, listed := fieldEnums[name]; listed {
		return values
	}
	values := field.Type.Enum
	switch {
	case strings.HasSuffix(name.owner.Name(), "Status"):
		// The API server discards the status that comes with an object, or stores it unchecked.
		return nil
	case values != nil && field.OmitsZero && !slices.Contains(values, ""):
		// An empty string is the same as leaving the field out.
		return slices.Concat([]string{""}, values)
	default:
		return values
	}
}

// enumError names the value that a wrong one most likely stands for.
func (t *Type) enumError(value *jsontree.Node) error {
	values := slices.DeleteFunc(slices.Clone(t.Enum), func(text string) bool { return text == "" })
	problem := fmt.Sprintf("want one of %s, got %s", strings.Join(values, ", "), Describe(value))
	nearest, distance := Nearest(value.Text(), values)
	if t.Shape != String || distance > len(nearest)/2 {
		return errors.New(problem)
	}
	return fmt.Errorf("%s; did you mean %q?", problem, nearest)
}
