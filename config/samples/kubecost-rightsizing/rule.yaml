# Opts Deployments labelled env=test into Kubecost's rightsizing of requests.
# One that says "false" keeps its choice.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: kubecost-rightsizing
spec:
  match:
    kinds: [Deployment]
    objectSelector:
      matchLabels:
        env: test
  steps:
    - default:
        metadata:
          annotations:
            request.autoscaling.kubecost.com/enabled: "true"
