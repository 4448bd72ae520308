package load

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Verdict says whether one rule runs, and if not, why. A rule that runs on only
// some of its kinds has both a Rule and an Err.
type Verdict struct {
	Definition rule.Definition
	// Rule is set if the rule runs on any of its kinds.
	Rule *rule.Rule
	// Err is set unless the rule runs on all of them.
	Err error
}

// Runs reports whether the rule runs on any of its kinds.
func (v Verdict) Runs() bool { return v.Rule != nil }

// Unsupported reports whether it is the cluster that keeps the rule off some or all of its kinds.
func (v Verdict) Unsupported() bool {
	_, is := errors.AsType[*rule.UnsupportedError](v.Err)
	return is
}

// NameTaken reports whether a rule from a file or preset runs in place of this Mutation.
func (v Verdict) NameTaken() bool {
	_, is := errors.AsType[NameTakenError](v.Err)
	return is
}

// Invalid reports whether the rule itself is at fault.
func (v Verdict) Invalid() bool { return v.Err != nil && !v.Unsupported() && !v.NameTaken() }

// NameTakenError is the Err of a Mutation that has the name of a rule in the files.
type NameTakenError struct{ Name string }

func (e NameTakenError) Error() string {
	return fmt.Sprintf("the server has a preset or a rule file named %q, which runs instead; rename or remove one of them", e.Name)
}

// Judge compiles a rule as one that is deployed in a cluster. A panic becomes the
// verdict on that one rule, so that it cannot hold up the others.
func Judge(definition rule.Definition, catalog *kubeschema.Catalog) (verdict Verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			err := fmt.Errorf("rule %q met an internal error in kubegraft: %v", definition.Name(), cause)
			verdict = Verdict{Definition: definition, Err: err}
		}
	}()
	compiled, err := rule.Compile(definition.Deployed(), catalog)
	if err != nil {
		return Verdict{Definition: definition, Err: err}
	}
	return verdictOn(compiled)
}

// JudgeMutation is Judge for a Mutation, which gives way to a rule of the same name from a file or preset.
func JudgeMutation(mutation rule.Definition, namesInFiles sets.Set[string], catalog *kubeschema.Catalog) Verdict {
	if namesInFiles.Has(mutation.Name()) {
		return Verdict{Definition: mutation, Err: NameTakenError{Name: mutation.Name()}}
	}
	return Judge(mutation, catalog)
}

// JudgeAll is for the files that a command is given. It fails if any rule is invalid or
// two have one name, and its error is then Problems, with all that there are.
// Otherwise the verdicts are in the order that the rules run.
func JudgeAll(definitions []rule.Definition, catalog *kubeschema.Catalog) ([]Verdict, error) {
	set, err := rule.CompileAll(definitions, catalog)
	if err != nil {
		return nil, err
	}
	var verdicts []Verdict
	for _, compiled := range set.Rules() {
		verdicts = append(verdicts, verdictOn(compiled))
	}
	return verdicts, nil
}

func verdictOn(compiled *rule.Rule) Verdict {
	verdict := Verdict{Definition: compiled.Definition}
	if len(compiled.Kinds) > 0 {
		verdict.Rule = compiled
	}
	if compiled.Unsupported != nil {
		verdict.Err = compiled.Unsupported
	}
	return verdict
}

// RunningSet returns the rules that run. Their names must differ.
func RunningSet(catalog *kubeschema.Catalog, verdicts []Verdict) (*rule.Set, error) {
	var rules []*rule.Rule
	var broken []string
	for _, verdict := range verdicts {
		if verdict.Runs() {
			rules = append(rules, verdict.Rule)
		} else {
			broken = append(broken, verdict.Definition.Name())
		}
	}
	set, err := rule.NewSet(catalog, rules...)
	if err != nil {
		return nil, err
	}
	return set.WithBroken(broken), nil
}
