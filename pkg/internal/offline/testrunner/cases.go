package testrunner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
)

// Case has the paths of the files of one test.
type Case struct {
	Input string
	// Expected may not exist yet.
	Expected string
	// Old, Namespace and Failures are empty if the case has no such file.
	Old, Namespace, Failures string
}

// caseFile splits a path into what the files of its case share, its role, and its extension.
var caseFile = regexp.MustCompile(`^(|.*[./\\])(input|expected|failures)(\.yaml|\.yml|\.json)$`)

// FindCases returns the cases in files and below directories. To find none is an error.
func FindCases(paths ...string) ([]Case, error) {
	files, err := textfile.Find(paths...)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, file := range files {
		parts := caseFile.FindStringSubmatch(file)
		if parts == nil {
			continue
		}
		stem, role, extension := parts[1], parts[2], parts[3]
		switch {
		case role == "input":
			cases = append(cases, Case{
				Input:     file,
				Expected:  cmp.Or(findFile(stem+"expected"), stem+"expected"+extension),
				Old:       findFile(stem + "old"),
				Namespace: findFile(stem + "namespace"),
				Failures:  findFile(stem + "failures"),
			})
		case findFile(stem+"input") == "":
			// An expectation with no input points to a misspelt name. If it were
			// passed over, the suite would pass without ever running that case.
			return nil, fmt.Errorf("%s: there is no %s to go with it", file, stem+"input"+extension)
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s: there is no input.yaml or CASE.input.yaml here; see kubegraft test --help", strings.Join(paths, ", "))
	}
	return cases, nil
}

// findFile returns the file that is stem with a manifest's extension, or "".
func findFile(stem string) string {
	for _, extension := range textfile.Extensions {
		if _, err := os.Lstat(stem + extension); err == nil {
			return stem + extension
		}
	}
	return ""
}

// findRuleFile returns the rule file that lies beside the case.
func (c Case) findRuleFile() (string, error) {
	dir := filepath.Dir(c.Input)
	file := cmp.Or(findFile(filepath.Join(dir, "rule")), findFile(filepath.Join(dir, "rules")))
	if file == "" {
		return "", fmt.Errorf("%s: there is no rule.yaml beside it; add one, or give --rules or --preset", c.Input)
	}
	return file, nil
}
