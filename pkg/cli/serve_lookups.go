package cli

import (
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// parseLookupKinds checks the values of --lookup-kind. Each must name one kind,
// since each stands for a permission that somebody has to grant.
func parseLookupKinds(names []string) ([]kubeschema.GroupKind, error) {
	var allowed []kubeschema.GroupKind
	for _, name := range names {
		if strings.Contains(name, "*") {
			return nil, notOneKind(name)
		}
		kinds, err := kubeschema.ParseKinds(name)
		if err != nil {
			return nil, fmt.Errorf("--lookup-kind: %w", err)
		}
		if len(kinds) != 1 {
			return nil, notOneKind(name)
		}
		allowed = append(allowed, kinds[0])
	}
	return allowed, nil
}

func notOneKind(name string) error {
	return fmt.Errorf("--lookup-kind is %q, but must be one kind, such as ConfigMap or example.com/Team", name)
}
