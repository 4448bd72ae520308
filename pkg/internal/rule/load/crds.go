package load

import (
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// CRDs reads the CustomResourceDefinitions in files and directories. It passes
// over other objects, so that a project's whole install file will do.
func CRDs(paths ...string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	files, err := textfile.FindSome(paths...)
	if err != nil {
		return nil, err
	}
	texts := make([][]byte, len(files))
	for i, file := range files {
		texts[i], err = textfile.Read(file)
		if err != nil {
			return nil, err
		}
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for i, file := range files {
		found, err := crdsIn(file, texts[i])
		if err != nil {
			return nil, err
		}
		crds = append(crds, found...)
	}
	return crds, nil
}

// crdsIn drops the reader's warnings, such as one of a repeated key. A CRD is
// somebody else's file, so its slips are not worth a warning on every run.
func crdsIn(file string, text []byte) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for document, err := range yamlread.Manifests(file, text) {
		if err != nil {
			return nil, err
		}
		for _, object := range yamlread.Objects(document) {
			if object.Value.Get("kind").Text() != "CustomResourceDefinition" {
				continue
			}
			crd, err := decodeCRD(object)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", object.Locate(), err)
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

func decodeCRD(object yamlread.Document) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := json.Unmarshal(object.Value.JSON(), crd); err != nil {
		return nil, err
	}
	apiVersion := apiextensionsv1.SchemeGroupVersion.String()
	if crd.APIVersion != apiVersion || crd.Spec.Group == "" || crd.Spec.Names.Kind == "" {
		return nil, fmt.Errorf("want apiVersion %s, with spec.group and spec.names.kind", apiVersion)
	}
	if err := validity.CheckCRDSyntax(crd); err != nil {
		return nil, err
	}
	return crd, nil
}
