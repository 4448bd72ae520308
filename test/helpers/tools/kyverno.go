package tools

import (
	"context"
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

func buildKyverno(ctx context.Context, dir string) error {
	return buildInThrowaway(ctx, dir,
		[]string{"-require", kyvernoModule + "@" + kyvernoVersion, "-replace", kyvernoFork},
		[]string{"-ldflags", "-s -w", "-o", filepath.Join(dir, "bin", "kyverno"), kyvernoModule + "/cmd/cli/kubectl-kyverno"})
}
