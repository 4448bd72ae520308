#!/usr/bin/env bash
# Gives the cluster Gatekeeper's kinds of mutator, and installs mutators.yaml. No webhook runs them.
set -euo pipefail

for kind in Assign AssignImage AssignMetadata ModifySet; do
	kubectl create -f - <<-END
		apiVersion: apiextensions.k8s.io/v1
		kind: CustomResourceDefinition
		metadata: {name: ${kind,,}.mutations.gatekeeper.sh}
		spec:
		  group: mutations.gatekeeper.sh
		  scope: Cluster
		  names: {kind: $kind, plural: ${kind,,}}
		  versions:
		    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
	END
	kubectl wait --for=condition=Established "crd/${kind,,}.mutations.gatekeeper.sh"
done
kubectl apply -f mutators.yaml
kubectl create namespace shop
kubectl wait --for=create serviceaccount/default -n shop
