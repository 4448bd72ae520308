package tools

import (
	"context"
	"os"
	"path/filepath"
)

// Kyverno is pinned because it plans to stop running ClusterPolicy in 1.20.
const (
	kyvernoConda  = "kyverno-cli=1.17.1"
	kyvernoModule = "github.com/kyverno/kyverno"
	// kyvernoVersion is the module's version for that same release.
	kyvernoVersion = "v1.17.1"
	// kyvernoFork repeats the replace directive of Kyverno's go.mod, which counts only in a main module.
	kyvernoFork = "k8s.io/pod-security-admission=github.com/kyverno/pod-security-admission@v0.0.0-20251031094455-46f20778634f"
)

// buildKyverno builds the CLI in a throwaway module, because the go command
// refuses to install a program whose go.mod has a replace directive.
func buildKyverno(ctx context.Context, dir string) error {
	module := filepath.Join(dir, "module")
	if err := os.MkdirAll(module, 0o750); err != nil {
		return err
	}
	defer os.RemoveAll(module)
	for _, args := range [][]string{
		{"mod", "init", "throwaway"},
		{"mod", "edit", "-require", kyvernoModule + "@" + kyvernoVersion, "-replace", kyvernoFork},
		{"build", "-mod=mod", "-ldflags", "-s -w", "-o", filepath.Join(dir, "bin", "kyverno"), kyvernoModule + "/cmd/cli/kubectl-kyverno"},
	} {
		if err := run(goIn(ctx, module, args...)); err != nil {
			return err
		}
	}
	return nil
}
