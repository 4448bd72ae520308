#!/usr/bin/env bash
# Copies the CRD and the built-in kinds into the chart, and renders the plain manifests from the chart.
set -euo pipefail
cd "$(dirname "$0")"
helm=$(go run ../test/helpers/tool helm)
header='# Rendered from the Helm chart by make generate. Do not edit.'

# Drops the marks of Helm, which does not manage these copies.
render() {
  "$helm" template kubegraft helm/kubegraft --namespace kubegraft-system "$@" |
    grep -v -e '^# Source: ' -e 'app.kubernetes.io/managed-by: Helm' -e 'helm.sh/resource-policy'
}

cp ../config/crd/*.yaml helm/kubegraft/files/
go run ../pkg/internal/kubeschema/chartkinds >helm/kubegraft/files/builtin-kinds.yaml

# The CRD stands apart so that deleting the server does not delete every Mutation.
echo "$header" >manifests/crd.yaml
render --show-only templates/crd.yaml >>manifests/crd.yaml

cat >manifests/kubegraft.yaml <<YAML
$header
apiVersion: v1
kind: Namespace
metadata:
  name: kubegraft-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
YAML
render --set crds.enabled=false >>manifests/kubegraft.yaml
