package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"sigs.k8s.io/yaml"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: shop
  labels:
    app: %[1]s
spec:
  replicas: 2 # one for each zone
  selector:
    matchLabels:
      app: %[1]s
  template:
    metadata:
      labels:
        app: %[1]s
    spec:
      containers:
        - name: web
          image: registry.example.com/shop/web:1.4.2
          args: [--port=8080, --log-level=info]
          env:
            - name: REGION
              value: north
          ports:
            - containerPort: 8080
          resources:
            requests: {cpu: 100m, memory: 128Mi}
`

// added is what both tools must add to each Deployment's pod spec.
const added = `      dnsConfig:
        options:
          - name: single-request-reopen
      securityContext:
        runAsNonRoot: true
`

const rule = `apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: bench}
spec:
  match: {kinds: [Deployment]}
  steps:
    - target: Pod
      default: {spec: {dnsConfig: {options: [{name: single-request-reopen}]}}}
    - target: Pod
      set: {spec: {securityContext: {runAsNonRoot: true}}}
`

// A JSON Patch is kustomize's fastest way: it needs no schema.
const kustomization = `resources: [deployments.yaml]
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/dnsConfig, value: {options: [{name: single-request-reopen}]}}
      - {op: add, path: /spec/template/spec/securityContext, value: {runAsNonRoot: true}}
`

// manifest returns Deployment i. The names sort as the numbers do.
func manifest(i int) string { return fmt.Sprintf(deployment, fmt.Sprintf("web-%05d", i)) }

// manifests returns the first count Deployments, each followed by more lines.
func manifests(count int, more string) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = manifest(i) + more
	}
	return texts
}

func writeInputs(dir string, count int) error {
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	return errors.Join(write("deployments.yaml", strings.Join(manifests(count, ""), "---\n")), write("rule.yaml", rule), write("kustomization.yaml", kustomization))
}

func checkOutput(output []byte, count int) error {
	documents := bytes.Split(output, []byte("---\n"))
	if len(documents) != count {
		return fmt.Errorf("got %d documents", len(documents))
	}
	for i, document := range documents {
		var got, want any
		if err := errors.Join(yaml.Unmarshal(document, &got), yaml.Unmarshal([]byte(manifest(i)+added), &want)); err != nil {
			return err
		}
		if !reflect.DeepEqual(got, want) {
			return fmt.Errorf("document %d is wrong:\n%s", i+1, document)
		}
	}
	return nil
}
