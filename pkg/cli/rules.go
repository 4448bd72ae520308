package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

var errNoRules = errors.New("no rules: give --rules or --preset")

// ruleFlags are the flags by which every command is given rules.
type ruleFlags struct {
	paths, presets, crds []string
}

func (f *ruleFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.paths, "rules", nil, "`FILE` or directory of rules; may be repeated")
	flags.StringSliceVar(&f.presets, "preset", nil, "`NAME` of a built-in rule, or none; may be repeated")
	flags.StringArrayVar(&f.crds, "crd", nil, "`FILE` or directory of CRDs to check custom kinds against; may be repeated")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(rule.PresetNames(), cobra.ShellCompDirectiveNoFileComp)))
}

func (f *ruleFlags) given() bool { return len(f.paths)+len(f.presets) > 0 }

// load returns the rules, of which there must be some source.
func (f *ruleFlags) load() (*rule.Set, *schema.Catalog, error) {
	if !f.given() {
		return nil, nil, errNoRules
	}
	catalog, err := f.catalog()
	if err != nil {
		return nil, nil, err
	}
	set, err := rule.Load(f.paths, f.presets, catalog)
	return set, catalog, err
}

func (f *ruleFlags) catalog() (*schema.Catalog, error) {
	crds, err := f.readCRDs()
	return schema.NewCatalog(crds...), err
}

// readCRDs passes over other objects, so that a project's whole install file will do.
func (f *ruleFlags) readCRDs() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	files, err := yamldoc.Files(f.crds...)
	if err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, file := range files {
		objects, err := readDocumentsOf(file)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if object.Value.Get("kind").Text() != "CustomResourceDefinition" {
				continue
			}
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := json.Unmarshal(object.Value.JSON(), crd); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file, object.Line, err)
			}
			crds = append(crds, crd)
		}
	}
	if len(f.crds) > 0 && crds == nil {
		return nil, errors.New("--crd: found no CustomResourceDefinition")
	}
	return crds, nil
}

func readDocumentsOf(file string) (objects []yamldoc.Document, err error) {
	text, err := yamldoc.ReadFile(file)
	if err != nil {
		return nil, err
	}
	documents, err := yamldoc.Read(file, text)
	for _, document := range documents {
		objects = append(objects, yamldoc.Objects(document)...)
	}
	return objects, err
}
