package docs_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

var mutationKind = regexp.MustCompile(`(?m)^kind: Mutation\b`)

func TestRulesLoad(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		for _, b := range p.blocks {
			if b.language != "yaml" || !mutationKind.MatchString(b.text) {
				continue
			}
			if _, err := engine.Parse(b.title, []byte(b.text)); err != nil && !p.showsProblemsOf(b) {
				t.Errorf("the rule at line %d does not load: %v", b.line, err)
			}
		}
	})
}

// showsProblemsOf reports whether a rule is wrong on purpose: the page goes on
// to show messages that name its file and a line.
func (p page) showsProblemsOf(rule block) bool {
	return rule.title != "" && slices.ContainsFunc(p.blocks, func(b block) bool {
		return b.language == "console" && strings.Contains(b.text, rule.title+":")
	})
}
