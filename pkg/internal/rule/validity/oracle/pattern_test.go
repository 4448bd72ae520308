//go:build !unit

package oracle_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// A pattern is YAML in flow style, with choices in it:
//
//	«a|b»    a or b
//	«a»      a or nothing
//	«a|!b»   a or, only when the generator makes mistakes, b
//	@name    the pattern of that name in values.yaml
//
// Nothing relies on which choices are marked as mistakes. The API server is the
// judge of that, and the marks only keep most objects and rules plausible.
var (
	// A cron schedule such as "@hourly" is in quotes, and so no reference.
	reference       = regexp.MustCompile(`(^|[^"])@\w+`)
	innermostChoice = regexp.MustCompile(`«[^«»]*»`)
	strayCommas     = regexp.MustCompile(`([\[{,])(\s*,)+`)
)

// expand returns one of the values that a pattern stands for.
func (g *generator) expand(pattern string) *jsontree.Node {
	for reference.MatchString(pattern) {
		pattern = reference.ReplaceAllStringFunc(pattern, g.resolve)
	}
	for strings.Contains(pattern, "«") {
		pattern = innermostChoice.ReplaceAllStringFunc(pattern, g.choose)
	}
	return parseYAML(strayCommas.ReplaceAllString(pattern, "$1"))
}

func (g *generator) resolve(match string) string {
	before, name, _ := strings.Cut(match, "@")
	for _, values := range []map[string]string{g.pools.values, g.workerValues} {
		if pattern, found := values[name]; found {
			return before + pattern
		}
	}
	panic(fmt.Sprintf("no value is named %q", name))
}

func (g *generator) choose(choice string) string {
	options := strings.Split(strings.Trim(choice, "«»"), "|")
	if len(options) == 1 {
		options = append(options, "")
	}
	for i, option := range options {
		options[i] = strings.TrimSpace(option)
	}
	if !g.mistakes || g.chance(50) {
		options = slices.DeleteFunc(options, func(option string) bool { return strings.HasPrefix(option, "!") })
	}
	return strings.TrimPrefix(pick(g, options), "!")
}

// parseYAML panics, since it reads only the test's own text.
func parseYAML(text string) *jsontree.Node {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	node, err := jsontree.Parse(data)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	return node
}
