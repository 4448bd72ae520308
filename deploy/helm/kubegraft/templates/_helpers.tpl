{{- define "kubegraft.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* The name of every object, short enough for a Service with a suffix. */}}
{{- define "kubegraft.fullname" -}}
{{- $name := include "kubegraft.name" . -}}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{ .Values.fullnameOverride | default $full | trunc 55 | trimSuffix "-" }}
{{- end }}

{{- define "kubegraft.selectorLabels" -}}
app.kubernetes.io/name: {{ include "kubegraft.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "kubegraft.labels" -}}
{{ include "kubegraft.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of a namespaced object. */}}
{{- define "kubegraft.metadata" -}}
name: {{ include "kubegraft.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "kubegraft.labels" . | nindent 2 }}
{{- end }}

{{- define "kubegraft.image" -}}
{{- with .Values.image -}}
{{- $tag := .tag | default $.Chart.AppVersion -}}
{{ .repository }}:{{ kindIs "string" $tag | ternary $tag (int64 $tag) }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}
{{- end }}

{{/* The Secret that holds the serving certificate, or nothing if the replicas make their own. */}}
{{- define "kubegraft.certificateSecret" -}}
{{- if .Values.certificates.certManager.enabled -}}
{{ include "kubegraft.fullname" . }}-tls
{{- else -}}
{{ .Values.certificates.existingSecret | default "" }}
{{- end }}
{{- end }}

{{/*
The rules, as a map of file name to text. JSON keeps every string exactly, which
toYaml does not: Helm trims a final line break, and deletes the text "<no value>".
U+0085 is the one line break of YAML's that JSON leaves unescaped.
*/}}
{{- define "kubegraft.ruleFiles" -}}
{{- range $name, $spec := .Values.rules }}
{{- if $spec }}
{{- $rule := dict "apiVersion" "kubegraft.io/v1alpha1" "kind" "Mutation" "metadata" (dict "name" $name) "spec" $spec }}
{{ printf "%s.json" $name | quote }}: {{ toPrettyJson $rule | replace "\u0085" `\u0085` | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes (list SELECTOR EXPRESSIONS), and returns a label selector that requires both. */}}
{{- define "kubegraft.selector" -}}
{{- $selector := first . | default dict | deepCopy }}
{{- with concat (last .) ($selector.matchExpressions | default list) }}
{{- $_ := set $selector "matchExpressions" . }}
{{- end }}
{{- toYaml $selector }}
{{- end }}

{{- define "kubegraft.webhookMetadata" -}}
{{- $annotations := .Values.webhook.annotations | default dict | deepCopy }}
{{- if .Values.certificates.certManager.enabled }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace (include "kubegraft.fullname" .)) }}
{{- end -}}
name: {{ include "kubegraft.fullname" . }}
labels:
  {{- include "kubegraft.labels" . | nindent 2 }}
{{- with $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Takes (list ROOT PATH). */}}
{{- define "kubegraft.clientConfig" -}}
{{- $root := first . -}}
service:
  name: {{ include "kubegraft.fullname" $root }}
  namespace: {{ $root.Release.Namespace | quote }}
  path: {{ last . }}
  port: 443
{{- with $root.Values.certificates.caBundle }}
caBundle: {{ b64enc . }}
{{- end }}
{{- end }}
