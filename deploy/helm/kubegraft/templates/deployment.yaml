{{- $name := include "kubegraft.fullname" . }}
{{- $rules := include "kubegraft.ruleFiles" . }}
{{- $certificateSecret := include "kubegraft.certificateSecret" . }}
{{- $clientCA := .Values.certificates.clientCA }}
{{- $registryAccess := .Values.registryAccess | default dict }}
{{- $registryCA := $registryAccess.caConfigMap }}
{{- $pullSecret := $registryAccess.pullSecret }}
{{- $annotations := .Values.podAnnotations | default dict | deepCopy }}
{{- if $rules }}
{{- /* New rules roll out as new Pods, so that they are in force when `helm upgrade --wait` returns. */}}
{{- $_ := set $annotations "kubegraft.io/rules-checksum" (sha256sum $rules) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    rollingUpdate:
      {{- /* On the host's network an extra Pod may find no node with its ports free. */}}
      maxSurge: {{ .Values.hostNetwork | ternary 0 1 }}
      maxUnavailable: {{ .Values.hostNetwork | ternary 1 0 }}
  selector:
    matchLabels:
      {{- include "kubegraft.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "kubegraft.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      # The delay, and then the longest that a review can take.
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 35 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      affinity:
        {{- with .Values.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "kubegraft.selectorLabels" . | nindent 20 }}
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "kubegraft.selectorLabels" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: kubegraft
          image: {{ include "kubegraft.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --cluster
            - --name={{ $name }}
            - --namespace={{ .Release.Namespace }}
            - --listen=:{{ .Values.ports.webhook }}
            - --metrics-bind-address=:{{ .Values.ports.metrics }}
            - --health-probe-bind-address=:{{ .Values.ports.health }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            - --opt-out-label={{ .Values.webhook.optOutLabel | default "" }}
            - --log-level={{ .Values.logLevel }}
            {{- range .Values.presets }}
            - --preset={{ . }}
            {{- end }}
            {{- range $kind, $_ := include "kubegraft.lookupKinds" . | fromYaml }}
            - --lookup-kind={{ $kind }}
            {{- end }}
            {{- range .Values.registries }}
            - {{ printf "--registry=%s" . | quote }}
            {{- end }}
            {{- if $registryCA }}
            - --registry-ca=/etc/kubegraft/registry-ca/ca.crt
            {{- end }}
            {{- if $pullSecret }}
            - --registry-credentials=/etc/kubegraft/pull-secret/config.json
            {{- end }}
            {{- if .Values.webhook.filterByLabels }}
            - --filter-by-labels
            {{- end }}
            {{- if $rules }}
            - --rules=/etc/kubegraft/rules
            {{- end }}
            {{- if $certificateSecret }}
            - --cert-dir=/etc/kubegraft/tls
            {{- end }}
            {{- if $clientCA }}
            - --client-ca=/etc/kubegraft/client-ca/ca.crt
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            {{- range $port := list "webhook" "metrics" "health" }}
            - name: {{ $port }}
              containerPort: {{ get $.Values.ports $port }}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          # A server that cannot start is explained by `kubectl describe pod`.
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if or $rules $certificateSecret $clientCA $registryCA $pullSecret }}
          volumeMounts:
            {{- range $volume, $wanted := dict "rules" $rules "tls" $certificateSecret "client-ca" $clientCA "registry-ca" $registryCA "pull-secret" $pullSecret }}
            {{- if $wanted }}
            - {name: {{ $volume }}, mountPath: /etc/kubegraft/{{ $volume }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        {{- if $rules }}
        - name: rules
          configMap:
            name: {{ $name }}-rules
        {{- end }}
        {{- if $certificateSecret }}
        - name: tls
          secret:
            secretName: {{ quote $certificateSecret }}
            {{- if or .Values.certificates.certManager.enabled .Values.certificates.caBundle }}
            # With no ca.crt to read, the server leaves caBundle to its other writer.
            items:
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
            {{- end }}
        {{- end }}
        {{- if $clientCA }}
        - name: client-ca
          configMap:
            name: {{ $name }}-client-ca
        {{- end }}
        {{- if $registryCA }}
        - name: registry-ca
          configMap:
            name: {{ quote $registryCA }}
            items:
              - {key: {{ $registryAccess.caKey | default "ca.crt" | quote }}, path: ca.crt}
        {{- end }}
        {{- if $pullSecret }}
        - name: pull-secret
          secret:
            secretName: {{ quote $pullSecret }}
            items:
              - {key: .dockerconfigjson, path: config.json}
        {{- end }}
      {{- end }}
