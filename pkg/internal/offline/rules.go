package offline

import (
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

// LoadRules is load.Rules, but refuses paths that yield no rule at all, since with none any check would pass.
func LoadRules(paths, presets []string, catalog *kubeschema.Catalog) (*rule.Set, error) {
	rules, err := load.Rules(paths, presets, catalog)
	if err != nil {
		return nil, err
	}
	if len(paths) > 0 && len(rules.Rules()) == 0 {
		return nil, fmt.Errorf("%s: there are no rules here", strings.Join(paths, ", "))
	}
	return rules, nil
}
