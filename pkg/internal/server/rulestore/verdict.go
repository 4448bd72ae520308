package rulestore

import (
	"errors"
	"fmt"

	"github.com/go-logr/logr"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// verdict has a rule if that runs on any kind, and an error unless it runs on all of them.
type verdict struct {
	rule *rule.Rule
	err  error
}

// compile blames a panic on the one rule, so that it cannot hold up the others.
func compile(definition rule.Definition, catalog *kubeschema.Catalog) (v verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			v.err = fmt.Errorf("rule %q met an internal error in kubegraft: %v", definition.Name(), cause)
		}
	}()
	compiled, err := rule.Compile(definition.Deployed(), catalog)
	switch {
	case err != nil:
		return verdict{err: err}
	case compiled.Unsupported == nil:
		return verdict{rule: compiled}
	case len(compiled.Kinds) == 0:
		return verdict{err: compiled.Unsupported}
	default:
		return verdict{rule: compiled, err: compiled.Unsupported}
	}
}

// unsupported reports whether it is this cluster that keeps the rule off some or all of its kinds.
func (v verdict) unsupported() bool {
	_, is := errors.AsType[*rule.UnsupportedError](v.err)
	return is
}

// invalid reports whether the rule itself is at fault.
func (v verdict) invalid() bool { return v.err != nil && !v.unsupported() }

func (v verdict) log(log logr.Logger) {
	switch {
	case v.rule == nil:
		log.Error(v.err, "A rule does not run")
	case v.err != nil:
		log.Error(v.err, "A rule does not run on all its kinds")
	}
}

// runningSet returns the rules that run. Their names must differ.
func runningSet(catalog *kubeschema.Catalog, verdicts []verdict) (*rule.Set, error) {
	var rules []*rule.Rule
	for _, v := range verdicts {
		if v.rule != nil {
			rules = append(rules, v.rule)
		}
	}
	return rule.NewSet(catalog, rules...)
}

func countErrors(verdicts []verdict) int64 {
	var count int64
	for _, v := range verdicts {
		if v.err != nil {
			count++
		}
	}
	return count
}
