// Package load reads rules from files, directories and presets, and decides which of
// them, and which of a cluster's Mutations, run. The server and the commands share it.
//
// They differ in what they do about a bad rule file. The server goes on with the rules
// that are good. A command refuses to start, since its user is there to mend the file.
package load

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Rules reads and compiles files, directories and presets for a command. Its error
// is Problems, with all that there are.
func Rules(paths, presetNames []string, catalog *kubeschema.Catalog) (*rule.Set, error) {
	files := Read(paths, presetNames)
	verdicts, err := JudgeAll(files.Definitions, catalog)

	problems := slices.Clone(files.Problems)
	problems.Add(err)
	if len(problems) > 0 {
		return nil, problems
	}
	return RunningSet(catalog, verdicts)
}
