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
          expr: absent(kubegraft_ready{ {{- $ours -}} } == 1) unless on () (kubegraft_registered{ {{- $ours -}} } == 0)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica is ready, so writes are {{ eq .Values.webhook.failurePolicy "Fail" | ternary "refused" "admitted unchanged" }}.
        - alert: KubegraftNotRegistered
          expr: min(kubegraft_registered{ {{- $ours -}} }) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The MutatingWebhookConfiguration is missing or out of date, so rules are not applied. See `kubectl get mutations` and the log.
        - alert: KubegraftSlowAnswers
          {{- $slow := eq (int .Values.webhook.timeoutSeconds) 1 | ternary "0.5" "1" }}
          expr: histogram_quantile(0.99, sum by (le) (rate(kubegraft_admission_duration_seconds_bucket{ {{- $ours -}} }[5m]))) > {{ $slow }}
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: More than one review in a hundred takes over {{ $slow }} s, and the API server waits {{ .Values.webhook.timeoutSeconds }} s.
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
            summary: An object missed edits because of a panic or a failed verification.
        - alert: KubegraftRuleFailing
          expr: sum by (rule) (rate(kubegraft_rule_outcomes_total{ {{- $ours -}} ,outcome="failed"}[5m])) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The rule {{ "{{ $labels.rule }}" }} keeps failing. The log has the cause, and so does a Mutation's status.
        - alert: KubegraftRuleNotLoaded
          expr: max by (source) (kubegraft_rule_load_errors{ {{- $ours -}} }) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A rule does not load, or does not run on all its kinds. See `kubectl get mutations` and the log.
        - alert: KubegraftMutationCRDMissing
          expr: max(kubegraft_mutation_crd_served{ {{- $ours -}} }) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The cluster has no Mutation CRD, so only presets and the chart's rules run.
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
