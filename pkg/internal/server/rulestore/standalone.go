package rulestore

import (
	"sync/atomic"

	"github.com/go-logr/logr"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

// Standalone has the rules of a server that knows no cluster.
type Standalone struct {
	Files   *Files
	Catalog *kubeschema.Catalog

	last   fileRules
	errors atomic.Int64
}

// Load compiles the files as they now stand. It is called from one goroutine.
//
// The first call fails if there are problems and no rule loads. Such a server could do
// nothing but admit every object unchanged, which would hide the mistake.
func (s *Standalone) Load(log logr.Logger) (*rule.Set, error) {
	next := compileFiles(log, s.Files.latest.Load(), s.last, s.judge)
	set, err := load.RunningSet(s.Catalog, next.withInvalid(next.verdicts()))
	if err != nil {
		return nil, err
	}
	isFirst := s.last.contents == nil
	if isFirst && len(set.Rules()) == 0 && len(next.problems) > 0 {
		return nil, next.problems
	}
	next.logProblems(log)
	s.last = next
	s.errors.Store(int64(len(next.problems)) + countErrors(next.verdicts()))
	return set, nil
}

// Errors returns how many problems the files have as they now stand.
func (s *Standalone) Errors() int64 { return s.errors.Load() }

// judge also refuses a rule that needs a namespace's labels or another object, which only a cluster can give.
func (s *Standalone) judge(definition rule.Definition) load.Verdict {
	verdict := load.Judge(definition, s.Catalog)
	if !verdict.Runs() {
		return verdict
	}
	var problems rule.Problems
	if verdict.Rule.NeedsNamespace() {
		problems = append(problems, namespaceProblem(verdict.Rule))
	}
	if verdict.Rule.Subresource == kubeschema.BindingSubresource && verdict.Rule.Match.ObjectSelector != nil {
		at := jsontree.Pointer{"spec", "match", "objectSelector"}
		problems = append(problems, definition.Problem(at, "selecting a Binding by its Pod's labels needs --cluster"))
	}
	for _, lookup := range verdict.Rule.Lookups {
		problems = append(problems, definition.Problem(lookup.At, "a lookup needs --cluster"))
	}
	if problems != nil {
		return load.Verdict{Definition: definition, Err: problems}
	}
	return verdict
}

func namespaceProblem(r *rule.Rule) rule.Problem {
	if r.Match.NamespaceSelector != nil {
		return r.Definition.Problem(jsontree.Pointer{"spec", "match", "namespaceSelector"}, "selecting by a namespace's labels needs --cluster")
	}
	return r.Definition.Problem(jsontree.Pointer{"spec"}, "reading namespaceObject needs --cluster")
}
