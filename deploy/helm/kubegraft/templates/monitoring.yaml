{{- $name := include "kubegraft.fullname" . }}
{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
  {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "kubegraft.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
{{- $ours := printf "job=%q,namespace=%q" $name .Release.Namespace }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
  {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  groups:
    - name: kubegraft
      rules:
        - alert: KubegraftDown
          expr: absent(kubegraft_ready{ {{- $ours -}} } == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica is ready, so writes are {{ eq .Values.webhook.failurePolicy "Fail" | ternary "refused" "admitted unchanged" }}.
        - alert: KubegraftReviewsUnanswered
          expr: sum(rate(kubegraft_admission_requests_total{ {{- $ours -}} ,outcome=~"invalid|timeout|shed"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Reviews are timing out or being refused, and failurePolicy is deciding them.
        - alert: KubegraftFault
          expr: sum(increase(kubegraft_admission_requests_total{ {{- $ours -}} ,outcome="fault"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: An object was left unchanged after a panic or a failed verification.
        - alert: KubegraftRuleFailing
          expr: sum by (rule) (rate(kubegraft_rule_outcomes_total{ {{- $ours -}} ,outcome="failed"}[5m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The rule {{ "{{ $labels.rule }}" }} keeps failing.
        - alert: KubegraftRuleNotLoaded
          expr: max by (source) (kubegraft_rule_load_errors{ {{- $ours -}} }) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A rule does not load. See `kubectl get mutations` and the log.
        - alert: KubegraftOutOfSync
          expr: sum by (controller) (rate(controller_runtime_reconcile_errors_total{ {{- $ours -}} }[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The server cannot keep its {{ "{{ $labels.controller }}" }} current. See the log.
        - alert: KubegraftCertificateExpiring
          expr: min(kubegraft_certificate_expiry_timestamp_seconds{ {{- $ours -}} } > 0) - time() < 7 * 86400
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: The serving certificate expires within a week.
{{- end }}
