//go:build !unit

package main

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sampleText is the first value that a probe gives to a string.
const sampleText = "a"

var (
	podTemplateType = reflect.TypeFor[corev1.PodTemplateSpec]()
	objectMetaType  = reflect.TypeFor[metav1.ObjectMeta]()
)

// probesOf returns objects of the struct that between them open every struct
// below it, one at a time: empty, and then with each value of each of its scalars.
// Those variants show which defaults depend on a field beside them.
func probesOf(goType reflect.Type, enums enumValues, ancestors ...reflect.Type) []object {
	probes := []object{{}}
	// Every workload defaults its template by the same function, so one kind stands for all.
	isWorkloadTemplate := goType == podTemplateType && ancestors[0] != reflect.TypeFor[corev1.PodTemplate]()
	if isWorkloadTemplate || slices.Contains(ancestors, goType) {
		return probes
	}
	for _, field := range jsonFields(goType) {
		switch {
		case isEnvelope(goType, field), field.key == "status" && field.hasFields():
		case field.hasFields():
			for _, probe := range probesOf(field.goType, enums, append(slices.Clip(ancestors), goType)...) {
				probes = append(probes, field.holding(probe))
			}
		default:
			for _, sample := range samplesOf(goType, field, enums) {
				probes = append(probes, field.holding(sample))
			}
		}
	}
	return probes
}

// isEnvelope reports whether the field says which object this is, rather than what is in it.
func isEnvelope(holder reflect.Type, field jsonField) bool {
	_, isObject := holder.FieldByName("TypeMeta")
	return field.goType == objectMetaType || isObject && (field.key == "apiVersion" || field.key == "kind")
}

// samplesOf returns the values to try in a field. There are two where there can
// be, since a default that copies the field would look constant after one.
func samplesOf(holder reflect.Type, field jsonField, enums enumValues) []any {
	switch {
	case holder == reflect.TypeFor[corev1.PodSpec]() && field.key == "automountServiceAccountToken":
		return nil // It would bring a volume with a random name.
	case isCopied(holder, field.key):
		return nil
	case holder == reflect.TypeFor[rbacv1.Subject]() && field.key == "kind":
		return []any{rbacv1.GroupKind, rbacv1.ServiceAccountKind, rbacv1.UserKind}
	case field.goType == reflect.TypeFor[corev1.ResourceList]():
		return []any{object{"cpu": "1"}, object{"cpu": "2"}}
	}
	var samples []any
	for _, value := range enums[qualifiedName(field.goType)] {
		samples = append(samples, value)
	}
	if samples != nil {
		return samples
	}
	switch field.goType.Kind() {
	case reflect.Bool:
		return []any{false, true}
	case reflect.Int32, reflect.Int64:
		return []any{1, 2}
	case reflect.String:
		// An image with a tag is pulled by another policy than one without.
		return []any{sampleText, sampleText + ":1"}
	default:
		return nil
	}
}

// isCopied reports whether conversion copies the field to another spelling of
// the same setting. That would look like a default, and is not one.
func isCopied(holder reflect.Type, key string) bool {
	switch holder {
	case reflect.TypeFor[corev1.PodSpec]():
		return key == "serviceAccount" || key == "serviceAccountName"
	case reflect.TypeFor[corev1.NodeSpec]():
		return key == "podCIDR" || key == "podCIDRs"
	default:
		return false
	}
}
