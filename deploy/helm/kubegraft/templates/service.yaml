apiVersion: v1
kind: Service
metadata:
  {{- include "kubegraft.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "kubegraft.selectorLabels" . | nindent 4 }}
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
      appProtocol: https
    - name: metrics
      port: 9444
      targetPort: metrics
      appProtocol: http
