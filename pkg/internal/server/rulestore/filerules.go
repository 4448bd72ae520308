package rulestore

import (
	"maps"
	"slices"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// fileRules is what came of compiling one reading of the files.
type fileRules struct {
	contents *fileContents
	// byName has the rules that are valid, whether or not the cluster supports them.
	byName   map[string]fileRule
	problems rule.Problems
}

type fileRule struct {
	definition rule.Definition
	verdict
}

// compileFiles judges each rule on its own. Where an edit has broken a rule of last,
// its last good version stays, so that a slip of the hand switches no rule off.
func compileFiles(log logr.Logger, contents *fileContents, last fileRules, judge func(rule.Definition) verdict) fileRules {
	next := fileRules{contents: contents, byName: map[string]fileRule{}, problems: slices.Clone(contents.problems)}
	invalid := sets.New[string]()
	for _, definition := range contents.definitions {
		if first, taken := next.byName[definition.Name()]; taken {
			next.problems = append(next.problems, definition.DuplicateOf(first.definition))
			continue
		}
		v := judge(definition)
		if v.invalid() {
			invalid.Insert(definition.Name())
			next.problems.Add(v.err)
			continue
		}
		v.log(log)
		next.byName[definition.Name()] = fileRule{definition, v}
	}

	emptied := sets.New[string]()
	for _, name := range slices.Sorted(maps.Keys(last.byName)) {
		if next.has(name) {
			continue
		}
		definition := last.byName[name].definition
		file := definition.File()
		if contents.empty.Has(file) {
			// This is how a file looks between being opened for writing and being written.
			emptied.Insert(file)
		} else if !invalid.Has(name) && !contents.isDamaged(file) {
			continue // The rule has been deleted.
		}
		if v := judge(definition); !v.invalid() {
			log.Info("Kept the last good version of a rule", "rule", name)
			next.byName[name] = fileRule{definition, v}
		}
	}
	for _, file := range sets.List(emptied) {
		next.problems = append(next.problems, rule.Problem{
			File: file, Message: "the file has been emptied; to drop its rules, delete it or leave a comment in it",
		})
	}
	return next
}

func (r fileRules) logProblems(log logr.Logger) {
	for _, problem := range r.problems {
		log.Error(rule.Problems{problem}, "A rule file or preset has a problem")
	}
}

func (r fileRules) has(name string) bool {
	_, found := r.byName[name]
	return found
}

func (r fileRules) verdicts() []verdict {
	var verdicts []verdict
	for _, valid := range r.byName {
		verdicts = append(verdicts, valid.verdict)
	}
	return verdicts
}
