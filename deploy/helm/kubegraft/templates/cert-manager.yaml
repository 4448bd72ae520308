{{- if .Values.certificates.certManager.enabled }}
{{- $name := include "kubegraft.fullname" . }}
{{- $issuerRef := .Values.certificates.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "kubegraft.certificateSecret" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef:
    {{- $issuerRef | default (dict "name" $name) | toYaml | nindent 4 }}
{{- if not $issuerRef }}
---
# A lasting CA between the two keeps caBundle still while the certificate is renewed.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-issuer
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-issuer
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubegraft.labels" . | nindent 4 }}
spec:
  secretName: {{ $name }}-issuer
  isCA: true
  commonName: kubegraft-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef:
    name: {{ $name }}-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubegraft.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
