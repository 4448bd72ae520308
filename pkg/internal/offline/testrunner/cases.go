package testrunner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/textfile"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Case has the paths of the files of one test.
type Case struct {
	Input string
	// Expected may not exist yet.
	Expected string
	// The others are empty if the case has no such file.
	Old, Namespace, Objects, Images, Failures string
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
				Objects:   findFile(stem + "objects"),
				Images:    findFile(stem + "images"),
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

// sources returns the files of the case that rules can read.
func (c Case) sources(rules *rule.Set) offline.Sources {
	var sources offline.Sources
	if c.Objects != "" && !holdsRule(c.Objects, rules) {
		sources.Objects = []string{c.Objects}
	}
	if c.Images != "" && !holdsRule(c.Images, rules) {
		sources.Images = []string{c.Images}
	}
	return sources
}

// holdsRule reports whether a file gave one of the rules. A rule about images may well be in images.yaml.
func holdsRule(file string, rules *rule.Set) bool {
	info, err := os.Stat(file)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(rules.Rules(), func(r *rule.Rule) bool {
		ruleInfo, err := os.Stat(r.Definition.File())
		return err == nil && os.SameFile(info, ruleInfo)
	})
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
