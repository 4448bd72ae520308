{{- if .Values.crds.enabled }}
{{- /* Helm never upgrades what is in crds/, so this is a template. Deleting it would delete every Mutation. */}}
{{- $crd := .Files.Get "files/kubegraft.io_mutations.yaml" | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata.annotations "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- toYaml $crd }}
{{- end }}
