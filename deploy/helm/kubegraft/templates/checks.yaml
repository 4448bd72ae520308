{{/* Values that the schema allows one by one, but that cannot work together. */}}
{{- $name := include "kubegraft.fullname" . }}
{{- if not (regexMatch "^[a-z]([-a-z0-9]*[a-z0-9])?$" $name) }}
{{- fail (printf "%q cannot name a Service: set fullnameOverride to lower-case letters, digits and inner dashes, beginning with a letter" $name) }}
{{- end }}

{{- with .Values.certificates }}
{{- if and .certManager.enabled .existingSecret }}
{{- fail "set only one of certificates.certManager.enabled and certificates.existingSecret" }}
{{- end }}
{{- if and .certManager.issuerRef (not .certManager.enabled) }}
{{- fail "certificates.certManager.issuerRef needs certificates.certManager.enabled" }}
{{- end }}
{{- if and .caBundle (not .existingSecret) }}
{{- fail "certificates.caBundle needs certificates.existingSecret" }}
{{- end }}
{{- end }}

{{- if ne (values .Values.ports | toStrings | uniq | len) 3 }}
{{- fail "ports.webhook, ports.metrics and ports.health must all differ" }}
{{- end }}

{{- if gt (int .Values.autoscaling.minReplicas) (int .Values.autoscaling.maxReplicas) }}
{{- fail "autoscaling.minReplicas is greater than autoscaling.maxReplicas" }}
{{- end }}

{{- range .Values.presets }}
{{- if get ($.Values.rules | default dict) . }}
{{- fail (printf "%s is the name of both a preset and a rule: take it out of presets" .) }}
{{- end }}
{{- end }}
