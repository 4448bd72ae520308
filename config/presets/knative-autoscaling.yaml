# Default a Knative Service's scale to between 1 and 10.
#
# A bound is left out if the older spelling sets it, which the new one would
# override, or if the Service asks for a scale that it would contradict.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: knative-autoscaling
spec:
  match:
    kinds: [serving.knative.dev/Service]
  steps:
    # No maximum contradicts a minimum of 1, since a maximum of 0 means none.
    - target: Pod
      when: "!self.?metadata.?annotations[?'autoscaling.knative.dev/minScale'].hasValue()"
      default:
        metadata:
          annotations:
            autoscaling.knative.dev/min-scale: "1"
    - target: Pod
      when: >-
        [self.?metadata.?annotations.orValue({})].all(a,
          !('autoscaling.knative.dev/maxScale' in a)
          && [
            a[?'autoscaling.knative.dev/min-scale'].or(a[?'autoscaling.knative.dev/minScale']),
            a[?'autoscaling.knative.dev/activation-scale'],
            a[?'autoscaling.knative.dev/initial-scale'].or(a[?'autoscaling.knative.dev/initialScale'])
          ].all(scale, scale.orValue('0').matches('^[+]?0*([0-9]|10)$')))
      default:
        metadata:
          annotations:
            autoscaling.knative.dev/max-scale: "10"
