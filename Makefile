VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
IMAGE ?= kubegraft:$(VERSION)
FUZZTIME ?= 30s
# The CAs that the image trusts for registries. The paths are Debian's, Fedora's, SUSE's and macOS's.
CA_BUNDLE ?= $(firstword $(wildcard /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem))

# The image has no C library, so the binary must be static.
export CGO_ENABLED = 0
SHELL = bash

LDFLAGS = -s -w -X github.com/kubegraft/kubegraft/pkg/cli.version=$(VERSION)
# Prints the paths of programs, and installs the missing ones outside the checkout.
TOOL = go run ./test/helpers/tool
# Modules of their own, which ./... does not reach.
KNATIVE_WEBHOOK = test/knative/webhook
GATEKEEPER = test/importing/gatekeeper
OLDEST_KUBERNETES = 1.30
# test/export is left out, since 1.30 has no mutating admission policies.
VERSIONED_TESTS = ./pkg/internal/{kubeschema,cluster/discovery,cluster/owners,rule/validity/oracle}/... ./test/{admission,history,server,livecommands,drift}

.PHONY: help build test test-unit test-oldest test-race lint generate verify image e2e bench fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/kubegraft
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/kubegraft

test: ## Run the tests, with a real API server, helm, kustomize and the Kyverno CLI
	@$(TOOL) kube-apiserver kube-apiserver-$(OLDEST_KUBERNETES) kube-controller-manager etcd kubectl helm helm3 kustomize kyverno >/dev/null
	go test -count=1 -timeout=30m ./...

test-unit: ## Run the tests beside the code that need no API server or other program
	go test -tags=unit ./cmd/... ./pkg/... ./config/...

test-oldest: ## Run the tests that depend on the API server's version on the oldest one supported
	@$(TOOL) kube-{apiserver,controller-manager}-$(OLDEST_KUBERNETES) etcd kubectl helm helm3 >/dev/null
	KUBEGRAFT_TEST_KUBERNETES=$(OLDEST_KUBERNETES) go test -count=1 -timeout=30m $(VERSIONED_TESTS)

test-race: ## Run the concurrent packages under the race detector
	CGO_ENABLED=1 go test -race -count=1 -timeout=30m ./pkg/webhook/... ./pkg/internal/{server,registry,cluster/owners}/... ./test/soak

lint: ## Check the Go code and the workflows
	go vet -tags=e2e ./...
	go vet -tags=unit ./pkg/... ./config/...
	go vet -C $(KNATIVE_WEBHOOK) ./...
	go vet -C $(GATEKEEPER) ./...
	linter="$$($(TOOL) golangci-lint)" && "$$linter" run && cd $(KNATIVE_WEBHOOK) && "$$linter" run
	linter="$$($(TOOL) golangci-lint)" && cd $(GATEKEEPER) && "$$linter" run
	"$$($(TOOL) actionlint)"

generate: ## Write the generated files
	"$$($(TOOL) controller-gen)" object crd paths=./pkg/api/... output:crd:dir=config/crd
	go generate ./...

verify: ## Check that the generated files are current
	@copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; \
	tar -cf - --exclude=./.git --exclude=./bin --exclude=./dist . | tar -xf - -C "$$copy" && \
	$(MAKE) --no-print-directory -C "$$copy" generate || exit; \
	diff -ru -x .git -x bin -x dist . "$$copy" || { echo 'Out of date: run make generate.' >&2; exit 1; }

image: ## Build IMAGE from a binary built here; needs no base image
	@test -s '$(CA_BUNDLE)' || { echo 'Found no CA certificates: set CA_BUNDLE to a PEM file of them.' >&2; exit 1; }
	mkdir -p bin/image/etc/ssl/certs
	install -m 644 '$(CA_BUNDLE)' bin/image/etc/ssl/certs/ca-certificates.crt
	GOOS=linux go build -ldflags '$(LDFLAGS)' -o bin/image/kubegraft ./cmd/kubegraft
	sed -n '/^FROM scratch/,$$ { s/--from=build //; p; }' Dockerfile >bin/image/Dockerfile
	docker build --tag '$(IMAGE)' bin/image

e2e: ## Install the chart on kind and test it there; needs Docker
	for tool in kind kubectl helm; do command -v $$tool >/dev/null || PATH+=":$$(dirname "$$($(TOOL) $$tool)")"; done; \
	go test -tags=e2e -count=1 -timeout=40m -v ./test/e2e/...

bench: ## Measure serve beside a plain webhook and a native policy, and apply beside kustomize
	go run ./test/bench
	go test -run='^$$' -bench=. -benchtime=3000x ./test/server
	go test -run='^$$' -bench=. -benchtime=1x -timeout=30m ./test/drift
	go run ./test/bench/native
	go run ./test/bench/apply

fuzz: ## Run each fuzz test for FUZZTIME
	@grep -rEo --include='*_test.go' '^func Fuzz\w+' pkg | sed 's/:func / /' | while read -r file name; do \
		go test -run='^$$' -fuzz="^$$name$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=2s "./$$(dirname "$$file")" || exit; \
	done
