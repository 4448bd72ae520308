{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kubegraft.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port := list "webhook" "metrics" }}
    - ports:
        - port: {{ get $.Values.ports $port }}
      {{- with get $.Values.networkPolicy (printf "%sFrom" $port) }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
