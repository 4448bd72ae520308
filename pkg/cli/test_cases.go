package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// testCase has the paths of a case's files. old, namespace and failures may be
// empty, and expected may not exist yet.
type testCase struct{ input, expected, old, namespace, failures string }

// caseFile splits a path into what the files of its case share, its role, and its extension.
var caseFile = regexp.MustCompile(`^(|.*[./\\])(input|expected|failures)(\.yaml|\.yml|\.json)$`)

func findCases(paths []string) ([]testCase, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	files, err := textfile.Find(paths...)
	if err != nil {
		return nil, err
	}
	var cases []testCase
	for _, file := range files {
		parts := caseFile.FindStringSubmatch(file)
		if parts == nil {
			continue
		}
		stem, role, extension := parts[1], parts[2], parts[3]
		switch {
		case role == "input":
			cases = append(cases, testCase{
				input:     file,
				expected:  cmp.Or(findFile(stem+"expected"), stem+"expected"+extension),
				old:       findFile(stem + "old"),
				namespace: findFile(stem + "namespace"),
				failures:  findFile(stem + "failures"),
			})
		case findFile(stem+"input") == "":
			// A misspelt name must not make a case pass by never running.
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

// loadRules loads the rule file that lies beside the case.
func (c testCase) loadRules(catalog *kubeschema.Catalog) (*rule.Set, error) {
	dir := filepath.Dir(c.input)
	file := cmp.Or(findFile(filepath.Join(dir, "rule")), findFile(filepath.Join(dir, "rules")))
	if file == "" {
		return nil, fmt.Errorf("%s: there is no rule.yaml beside it; add one, or give --rules or --preset", c.input)
	}
	return loadRules([]string{file}, nil, catalog)
}
