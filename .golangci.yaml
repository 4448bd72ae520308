version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - fatcontext
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - loggercheck
    - misspell
    - modernize
    - nakedret
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - promlinter
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # Each rule lists all that a family may import of kubegraft, from the top of the map to the bottom.
      rules:
        # The reconciler finds and fixes objects as audit does, and elects its leader as the server does.
        reconciler:
          files:
            - "**/pkg/internal/reconciler/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/server/lease
            - github.com/kubegraft/kubegraft/pkg/internal/cluster
            - github.com/kubegraft/kubegraft/pkg/internal/rule$
            - github.com/kubegraft/kubegraft/pkg/internal/rule/celenv
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
          deny: &the-rest-of-kubegraft
            - pkg: github.com/kubegraft/kubegraft
              desc: imports run one way; see docs/architecture.md
        # The server uses the three packages of cluster that the commands share with it.
        server:
          files:
            - "**/pkg/internal/server/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/webhook
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/internal/server
            - github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery
            - github.com/kubegraft/kubegraft/pkg/internal/cluster/installation
            - github.com/kubegraft/kubegraft/pkg/internal/cluster/owners
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # Certificates are files, but not YAML, and have nothing to do with rules.
        certs:
          files:
            - "**/pkg/internal/server/certs/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/internal/server/filewatch
            - github.com/kubegraft/kubegraft/pkg/internal/document/textfile
            - github.com/kubegraft/kubegraft/pkg/internal/document/charset
          deny: *the-rest-of-kubegraft
        # The handler knows the engine and the tree that it hands it, and nothing of what is behind those.
        webhook:
          files:
            - "**/pkg/webhook/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/internal/document/jsontree
          deny: *the-rest-of-kubegraft
        # The commands that talk to a cluster leave the guards and the checks to the engine.
        cluster:
          files:
            - "**/pkg/internal/cluster/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/cluster
            - github.com/kubegraft/kubegraft/pkg/internal/repair
            - github.com/kubegraft/kubegraft/pkg/internal/rule$
            - github.com/kubegraft/kubegraft/pkg/internal/rule/exempt
            - github.com/kubegraft/kubegraft/pkg/internal/rule/load
            - github.com/kubegraft/kubegraft/pkg/internal/rule/merge
            - github.com/kubegraft/kubegraft/pkg/internal/rule/record
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath
            - github.com/kubegraft/kubegraft/pkg/internal/document/jsontree
            - github.com/kubegraft/kubegraft/pkg/internal/document/replay
            - github.com/kubegraft/kubegraft/pkg/internal/document/yamlread
          deny: *the-rest-of-kubegraft
        # The commands that work on files know no cluster.
        offline:
          files:
            - "**/pkg/internal/offline/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/deploy
            - github.com/kubegraft/kubegraft/pkg/internal/offline
            - github.com/kubegraft/kubegraft/pkg/internal/registry
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # Asking registries needs the engine's interface, and the names of Docker Hub.
        registry:
          files:
            - "**/pkg/internal/registry/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/internal/rule/celenv
            - github.com/kubegraft/kubegraft/pkg/internal/document/charset
            - github.com/kubegraft/kubegraft/pkg/internal/document/textfile
          deny: *the-rest-of-kubegraft
        # Derive proves a rule as kubegraft apply runs it.
        derive:
          files:
            - "**/pkg/internal/convert/derive/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/internal/offline$
            - github.com/kubegraft/kubegraft/pkg/internal/convert
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # Rerun tries rules out, and so needs the engine.
        rerun:
          files:
            - "**/pkg/internal/convert/rerun/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/engine
            - github.com/kubegraft/kubegraft/pkg/internal/convert
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # The rest of convert needs the rules, and does not run them.
        convert:
          files:
            - "**/pkg/internal/convert/**"
            - "!**/pkg/internal/convert/rerun/**"
            - "!**/pkg/internal/convert/derive/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/internal/convert
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # Repair knows no rules.
        repair:
          files:
            - "**/pkg/internal/repair/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # Of all that is below rule, only load reads files.
        load:
          files:
            - "**/pkg/internal/rule/load/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/config/presets
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # The engine, and all that it links, reads no file and knows no client.
        engine:
          files:
            - "**/pkg/engine/**"
            - "**/pkg/internal/rule/**"
            - "!**/pkg/internal/rule/load/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/api
            - github.com/kubegraft/kubegraft/pkg/internal/rule$
            - github.com/kubegraft/kubegraft/pkg/internal/rule/celenv
            - github.com/kubegraft/kubegraft/pkg/internal/rule/exempt
            - github.com/kubegraft/kubegraft/pkg/internal/rule/guard
            - github.com/kubegraft/kubegraft/pkg/internal/rule/merge
            - github.com/kubegraft/kubegraft/pkg/internal/rule/record
            - github.com/kubegraft/kubegraft/pkg/internal/rule/validity
            - github.com/kubegraft/kubegraft/pkg/internal/kubeschema
            - github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath
            - github.com/kubegraft/kubegraft/pkg/internal/document/jsontree
            - github.com/kubegraft/kubegraft/pkg/internal/document/replay
            - github.com/kubegraft/kubegraft/pkg/internal/document/yamlread
          deny:
            - pkg: github.com/kubegraft/kubegraft
              desc: imports run one way; see docs/architecture.md
            - pkg: os
              desc: the engine does no I/O
            - pkg: net/http
              desc: the engine does no I/O
            - pkg: k8s.io/client-go
              desc: the engine does no I/O
            - pkg: sigs.k8s.io/controller-runtime
              desc: the engine does no I/O
        # The facts about Kubernetes know nothing of kubegraft's own API.
        kubeschema:
          files:
            - "**/pkg/internal/kubeschema/*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath
            - github.com/kubegraft/kubegraft/pkg/internal/document/jsontree
          deny: *the-rest-of-kubegraft
        # The YAML editor writes files, and the engine does not link it.
        yamledit:
          files:
            - "**/pkg/internal/document/yamledit/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/internal/document
          deny: *the-rest-of-kubegraft
        # The rest of document does not use textfile, so that the engine can link it.
        document:
          files:
            - "**/pkg/internal/document/**"
            - "**/pkg/patch/**"
            - "!**/pkg/internal/document/yamledit/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/kubegraft/kubegraft/pkg/internal/document/charset
            - github.com/kubegraft/kubegraft/pkg/internal/document/jsontree
            - github.com/kubegraft/kubegraft/pkg/internal/document/replay
            - github.com/kubegraft/kubegraft/pkg/internal/document/yamlread
          deny: *the-rest-of-kubegraft
        # The API is imported by all. A patch is replayed by code that shares nothing with what built it.
        leaves:
          files:
            - "**/pkg/api/**"
            - "**/pkg/internal/document/replay/**"
            - "!$test"
          list-mode: lax
          deny: *the-rest-of-kubegraft
    gocritic:
      # An if or a switch initialises only what it tests.
      enabled-checks: [initClause]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubegraft/kubegraft]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
