//go:build !unit

package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kubegraft/kubegraft/test/helpers/tools"
)

const knativeModule = "test/knative/webhook"

// Knative is a running webhook with Knative's own code. It answers at the
// paths /defaulting and /resource-validation below its URL.
type Knative struct {
	Endpoint
	Stop func() error
}

// StartKnative builds and starts a webhook that the caller stops. The settings are
// entries of Knative's ConfigMaps, each as KEY=VALUE.
func StartKnative(ctx context.Context, settings ...string) (Knative, error) {
	binary, err := tools.BuildProgram(ctx, root, knativeModule, "knative-webhook")
	if err != nil {
		return Knative{}, err
	}
	cmd := exec.Command(binary, settings...)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return Knative{}, err
	}
	webhook := Knative{Stop: func() error { return errors.Join(in.Close(), cmd.Wait()) }}
	if err := json.NewDecoder(out).Decode(&webhook.Endpoint); err != nil {
		return Knative{}, errors.Join(err, webhook.Stop())
	}
	return webhook, nil
}

// KnativeOwnCRDs returns the files of Knative's Service and Configuration, for Options.CRDs.
// Call it after StartKnative, which downloads the module that has them.
func KnativeOwnCRDs(ctx context.Context) ([]string, error) {
	list := exec.CommandContext(ctx, "go", "list", "-C", Path(knativeModule), "-m", "-f", "{{.Dir}}", "knative.dev/serving")
	list.Stderr = os.Stderr
	module, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	dir := filepath.Join(strings.TrimSpace(string(module)), "config", "core", "300-resources")
	return []string{filepath.Join(dir, "service.yaml"), filepath.Join(dir, "configuration.yaml")}, nil
}
