package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const (
	prometheusConda  = "prometheus=2.34.0"
	prometheusModule = "github.com/prometheus/prometheus"
	// prometheusVersion is the module's version for Prometheus 3.14.0.
	prometheusVersion = "v0.314.0"
)

// Prometheus returns the path of the Prometheus server, and installs it first if need be.
func Prometheus(ctx context.Context) (string, error) {
	from := source{conda: prometheusConda, module: prometheusModule + "@" + prometheusVersion, build: buildPrometheus}
	dir, err := from.directory(ctx)
	if err != nil {
		return "", fmt.Errorf("install prometheus: %w", err)
	}
	return filepath.Join(dir, "prometheus"), nil
}

// buildPrometheus builds in a throwaway module, because the go command refuses
// to install a program whose go.mod has replace or exclude directives.
func buildPrometheus(ctx context.Context, dir string) error {
	module := filepath.Join(dir, "module")
	if err := os.MkdirAll(module, 0o750); err != nil {
		return err
	}
	defer os.RemoveAll(module)
	for _, args := range [][]string{
		{"mod", "init", "throwaway"},
		{"mod", "edit", "-require", prometheusModule + "@" + prometheusVersion},
		// The tag leaves out service discovery for clouds, which would be most of the build.
		{"build", "-mod=mod", "-tags=remove_all_sd", "-o", filepath.Join(dir, "bin", "prometheus"), prometheusModule + "/cmd/prometheus"},
	} {
		if err := run(goIn(ctx, module, args...)); err != nil {
			return err
		}
	}
	return nil
}
