package kubeschema

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var widget = GroupKind{Group: "example.com", Kind: "Widget"}

// widgetType returns the type of a custom kind whose spec has these properties.
func widgetType(t *testing.T, properties string) *Type {
	t.Helper()
	var crd apiextensionsv1.CustomResourceDefinition
	testenv.Must(t, yaml.UnmarshalStrict(fmt.Appendf(nil, `spec: {group: example.com, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: %s}}}}}]}`,
		properties), &crd))
	return NewCatalog(&crd).Kind(widget).Versions[0].Type
}

func builtinType(t *testing.T, name string) *Type {
	t.Helper()
	kinds, err := ParseKinds(name)
	testenv.Must(t, err)
	return NewCatalog().Kind(kinds[0]).Versions[0].Type
}

// typeAt follows a dotted path, and enters each list on the way to its end.
func typeAt(t *Type, path string) *Type {
	for key := range strings.SplitSeq(path, ".") {
		if t.Shape == List {
			t = t.Elem
		}
		t = t.Child(key)
	}
	return t
}

func TestEnums(t *testing.T) {
	pod, claim := builtinType(t, "Pod"), builtinType(t, "PersistentVolumeClaim")
	withoutCRD := NewCatalog().Kind(widget).Versions[0].Type
	withCRD := widgetType(t, `{template: {type: object, properties: {spec: {type: object, properties: {
      containers: {type: array, items: {type: object}}, dnsPolicy: {type: string}, restartPolicy: {type: string, enum: [ExitCode]}}}}}}`)
	tests := []struct {
		root              *Type
		path, value, want string
	}{
		{pod, "spec.containers.imagePullPolicy", "Always", ""},
		{pod, "spec.containers.imagePullPolicy", "", ""},
		{pod, "spec.containers.imagePullPolicy", "always", `want one of Always, IfNotPresent, Never, got "always"; did you mean "Always"?`},
		{pod, "spec.containers.imagePullPolicy", "Sometimes", `want one of Always, IfNotPresent, Never, got "Sometimes"`},
		{pod, "spec.os.name", "Linux", `want one of linux, windows, got "Linux"; did you mean "linux"?`},
		{pod, "spec.os.name", "", `want one of linux, windows, got ""`},
		{pod, "spec.containers.resizePolicy.resourceName", "CPU", `want one of cpu, memory, got "CPU"; did you mean "cpu"?`},
		{claim, "status.phase", "Anything", ""},
		{withoutCRD, "spec.template.spec.os.name", "Linux", `want one of linux, windows, got "Linux"; did you mean "linux"?`},
		{withoutCRD, "spec.template.spec.restartPolicy", "", ""},
		{withCRD, "spec.template.spec.dnsPolicy", "none", `want one of ClusterFirst, ClusterFirstWithHostNet, Default, None, got "none"; did you mean "None"?`},
		{withCRD, "spec.template.spec.restartPolicy", "ExitCode", ""},
		{withCRD, "spec.template.spec.restartPolicy", "Always", `want one of ExitCode, got "Always"`},
	}
	for _, test := range tests {
		t.Run(test.path+"="+test.value, func(t *testing.T) {
			var got string
			if _, err := typeAt(test.root, test.path).Scalar(jsontree.NewString(test.value), ""); err != nil {
				got = err.Error()
			}
			if got != test.want {
				t.Errorf("error = %q, want %q", got, test.want)
			}
		})
	}
}
