// Webhook serves Knative's own defaulting and validation to a test's API server. It is
// a module of its own so that Knative's dependencies stay out of kubegraft's go.mod.
//
// Each argument is a KEY=VALUE of config-defaults, config-features or config-autoscaler.
// The program prints its address and CA as JSON, and serves until its input is closed,
// so that it cannot outlive a test that crashes.
package main

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"knative.dev/serving/pkg/apis/config"
	autoscaler "knative.dev/serving/pkg/autoscaler/config"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	settings, err := parseSettings(args)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /defaulting", handler(settings, setDefaults))
	mux.Handle("POST /resource-validation", handler(settings, validate))
	server := httptest.NewTLSServer(mux)
	defer server.Close()

	endpoint := struct {
		URL      string
		CABundle []byte
	}{
		URL:      server.URL,
		CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	}
	if err := json.NewEncoder(os.Stdout).Encode(endpoint); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// parseSettings gives every entry to all three ConfigMaps, each of which ignores the keys of the others.
func parseSettings(args []string) (*config.Config, error) {
	entries := map[string]string{}
	for _, arg := range args {
		key, value, found := strings.Cut(arg, "=")
		if !found {
			return nil, fmt.Errorf("want KEY=VALUE, got %q", arg)
		}
		entries[key] = value
	}
	defaults, defaultsErr := config.NewDefaultsConfigFromMap(entries)
	features, featuresErr := config.NewFeaturesConfigFromMap(entries)
	scaling, scalingErr := autoscaler.NewConfigFromMap(entries)
	return &config.Config{Defaults: defaults, Features: features, Autoscaler: scaling}, errors.Join(defaultsErr, featuresErr, scalingErr)
}
