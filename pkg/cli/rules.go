package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

var errNoRules = errors.New("no rules: give --rules or --preset; `kubegraft presets` lists the presets")

// ruleFlags are the flags by which every command is given rules.
type ruleFlags struct {
	crdFlag
	paths, presets []string
}

func (f *ruleFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.paths, "rules", nil, "`FILE` of rules, or a directory of nothing else; may be repeated")
	flags.StringSliceVar(&f.presets, "preset", nil, "`NAME` of a built-in rule, as kubegraft presets lists them, or none; may be repeated")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(load.PresetNames(), cobra.ShellCompDirectiveNoFileComp)))
	f.crdFlag.addFlags(cmd)
}

// addExclusionFlags is for the commands that stand in for the chart's registration.
func addExclusionFlags(cmd *cobra.Command, exclusions *exempt.Exclusions) {
	cmd.Flags().StringSliceVar(&exclusions.Namespaces, "exclude-namespace", nil, "`NAMESPACE` to leave out, besides kube-system; may be repeated")
	addOptOutFlag(cmd, &exclusions.OptOutLabel)
}

func (f *ruleFlags) given() bool { return len(f.paths)+len(f.presets) > 0 }

// load returns the rules, of which there must be some source.
func (f *ruleFlags) load() (*rule.Set, *kubeschema.Catalog, error) {
	if !f.given() {
		return nil, nil, errNoRules
	}
	catalog, err := f.catalog()
	if err != nil {
		return nil, nil, err
	}
	set, err := loadRules(f.paths, f.presets, catalog)
	return set, catalog, err
}

// loadIfGiven is load for a command that may find rules elsewhere. With none given, the set is nil.
func (f *ruleFlags) loadIfGiven() (*rule.Set, *kubeschema.Catalog, error) {
	if f.given() {
		return f.load()
	}
	catalog, err := f.catalog()
	return nil, catalog, err
}

// loadRules refuses files that hold no rule, with which any check would pass.
func loadRules(paths, presets []string, catalog *kubeschema.Catalog) (*rule.Set, error) {
	set, err := load.Rules(paths, presets, catalog)
	if err == nil && len(paths) > 0 && len(set.Rules()) == 0 {
		return nil, fmt.Errorf("%s: there are no rules here", strings.Join(paths, ", "))
	}
	return set, err
}

// crdFlag is the flag by which a command learns the schemas of custom kinds.
type crdFlag struct {
	crds []string
}

func (f *crdFlag) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.crds, "crd", nil, "`FILE` or directory of CRDs to check custom kinds against; may be repeated")
}

// catalog returns the built-in kinds, and those of the CRDs given.
func (f *crdFlag) catalog() (*kubeschema.Catalog, error) {
	crds, err := f.readCRDs()
	if err != nil {
		return nil, err
	}
	return kubeschema.NewCatalog(crds...), nil
}

func (f *crdFlag) readCRDs() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	crds, err := load.CRDs(f.crds...)
	if err != nil {
		return nil, err
	}
	if len(f.crds) > 0 && len(crds) == 0 {
		return nil, errors.New("--crd: found no CustomResourceDefinition")
	}
	return crds, nil
}
