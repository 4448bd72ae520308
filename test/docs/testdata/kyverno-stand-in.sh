#!/usr/bin/env bash
# Leaves the cluster as Kyverno would have: always-pull.yaml is installed, and web.yaml has been applied through it.
set -euo pipefail

for kind in ClusterPolicy:clusterpolicies:Cluster Policy:policies:Namespaced PolicyException:policyexceptions:Namespaced; do
	IFS=: read -r name plural scope <<<"$kind"
	kubectl create -f - <<-END
		apiVersion: apiextensions.k8s.io/v1
		kind: CustomResourceDefinition
		metadata: {name: $plural.kyverno.io}
		spec:
		  group: kyverno.io
		  scope: $scope
		  names: {kind: $name, plural: $plural}
		  versions:
		    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
	END
	kubectl wait --for=condition=Established "crd/$plural.kyverno.io"
done
kubectl apply -f always-pull.yaml

# The dry run adds the last applied configuration, which a webhook would leave as the user sent it.
kubectl create namespace shop
kubectl apply -f web.yaml --dry-run=client -o yaml >sent.yaml
kyverno apply always-pull.yaml --resource sent.yaml --output stored
# Without --raw, kubectl would write Kyverno's edits into that configuration.
kubectl label --local -f stored/web-mutated.yaml unused- -o json >stored.json
kubectl create --raw /apis/apps/v1/namespaces/shop/deployments -f stored.json
kubectl rollout status deployment/web -n shop
