package cli

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

func parseLookupKinds(names []string) ([]kubeschema.GroupKind, error) {
	var allowed []kubeschema.GroupKind
	for _, name := range names {
		kind, err := rule.ParseLookupKind(name)
		if err != nil {
			return nil, fmt.Errorf("--lookup-kind: %w", err)
		}
		allowed = append(allowed, kind)
	}
	return allowed, nil
}
