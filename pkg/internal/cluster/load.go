package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

// Loader gives a command its rules and schemas, as one cluster has them.
type Loader struct {
	Client *Client
	// GivenCRDs reads the CRDs that the user has given, which take the place of the cluster's own.
	GivenCRDs func() ([]*apiextensionsv1.CustomResourceDefinition, error)
	// Warn is told of whatever is left out or cannot be checked.
	Warn func(message string)
}

// RuleSources say where a command's rules come from.
type RuleSources struct {
	Paths, Presets []string
	// Mutations adds the rules that are stored in the cluster.
	Mutations bool
}

// Catalog knows the built-in kinds as the cluster has them, the given CRDs
// and, for the other kinds, the cluster's CRDs.
func (l Loader) Catalog(ctx context.Context, kinds ...kubeschema.GroupKind) (*kubeschema.Catalog, error) {
	given, err := l.GivenCRDs()
	if err != nil {
		return nil, err
	}
	stored, err := l.Client.crds(ctx, kinds)
	if err != nil {
		return nil, err
	}
	server, err := discovery.NewReader(l.Client.rest).Read(ctx, kinds)
	if err != nil {
		l.Warn(fmt.Sprintf("fields that this cluster lacks will not be noticed: %v", err))
	}
	return kubeschema.NewClusterCatalog(server, slices.Concat(stored, given)...), nil
}

// Rules returns the rules that the server would run, of which there must be at least
// one. Unlike the server, it fails on a bad rule file. A bad Mutation is only warned
// of, since it may be someone else's to mend.
func (l Loader) Rules(ctx context.Context, sources RuleSources) (*rule.Set, error) {
	files := load.Read(sources.Paths, sources.Presets)
	if len(files.Problems) > 0 {
		return nil, files.Problems
	}
	var mutations []rule.Definition
	if sources.Mutations {
		var err error
		mutations, err = l.Client.mutations(ctx)
		if err != nil {
			return nil, err
		}
	}
	definitions := slices.Concat(files.Definitions, mutations)
	if len(definitions) == 0 {
		return nil, ErrNoRules
	}

	catalog, err := l.Catalog(ctx, rule.KindsOf(definitions)...)
	if err != nil {
		return nil, err
	}
	verdicts, err := load.JudgeAll(files.Definitions, catalog)
	if err != nil {
		return nil, err
	}
	namesInFiles := sets.New[string]()
	for _, definition := range files.Definitions {
		namesInFiles.Insert(definition.Name())
	}
	for _, mutation := range mutations {
		verdicts = append(verdicts, load.JudgeMutation(mutation, namesInFiles, catalog))
	}
	l.warnOf(verdicts)

	if !slices.ContainsFunc(verdicts, load.Verdict.Runs) {
		return nil, errors.New("found no rules to run: every one is left out")
	}
	return load.RunningSet(catalog, verdicts)
}

// warnOf tells first of the Mutations that are left out, and then of the kinds that the cluster keeps a rule off.
func (l Loader) warnOf(verdicts []load.Verdict) {
	for _, verdict := range verdicts {
		switch {
		case verdict.NameTaken():
			l.Warn(fmt.Sprintf("Mutation %s is left out: a file or preset has its name", verdict.Definition.Name()))
		case verdict.Invalid():
			l.Warn(fmt.Sprintf("Mutation %s is left out: %v", verdict.Definition.Name(), verdict.Err))
		}
	}
	for _, verdict := range verdicts {
		if verdict.Unsupported() {
			l.Warn(verdict.Err.Error())
		}
	}
}

// ErrNoRules is the error of Loader.Rules if its sources have none at all.
var ErrNoRules = errors.New("found no rules to run; give some with --rules or --preset, as you must for those in the chart's values")
