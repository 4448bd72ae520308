package tools

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// buildInThrowaway builds a program in a module of its own below dir, given the arguments of go mod edit and
// of go build. The go command refuses to install a program whose go.mod has replace or exclude directives.
func buildInThrowaway(ctx context.Context, dir string, edit, build []string) error {
	module := filepath.Join(dir, "module")
	if err := os.MkdirAll(module, 0o750); err != nil {
		return err
	}
	defer os.RemoveAll(module)
	for _, args := range [][]string{
		{"mod", "init", "throwaway"},
		slices.Concat([]string{"mod", "edit"}, edit),
		slices.Concat([]string{"build", "-mod=mod"}, build),
	} {
		if err := run(goIn(ctx, module, args...)); err != nil {
			return err
		}
	}
	return nil
}
