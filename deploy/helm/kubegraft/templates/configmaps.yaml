{{- with include "kubegraft.ruleFiles" . }}
# Files, since Helm cannot create a Mutation in the release that first defines the kind.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kubegraft.fullname" $ }}-rules
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "kubegraft.labels" $ | nindent 4 }}
data:
  {{- trim . | nindent 2 }}
{{- end }}
{{- with .Values.certificates.clientCA }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kubegraft.fullname" $ }}-client-ca
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "kubegraft.labels" $ | nindent 4 }}
data:
  ca.crt: {{ quote . }}
{{- end }}
