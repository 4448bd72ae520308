package tools

import (
	"context"
	"fmt"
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

func buildPrometheus(ctx context.Context, dir string) error {
	return buildInThrowaway(ctx, dir,
		[]string{"-require", prometheusModule + "@" + prometheusVersion},
		// The tag leaves out service discovery for clouds, which would be most of the build.
		[]string{"-tags=remove_all_sd", "-o", filepath.Join(dir, "bin", "prometheus"), prometheusModule + "/cmd/prometheus"})
}
