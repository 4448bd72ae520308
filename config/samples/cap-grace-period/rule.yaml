# Gives a pod at most a minute to stop, so that it cannot hold up a node drain.
# A hook cannot sleep for longer than the grace period, so that is cut too.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: cap-grace-period
spec:
  match:
    kinds: [Pod]
    when: pod.spec.?terminationGracePeriodSeconds.orValue(30) > 60
  steps:
    - target: Pod
      set:
        spec:
          terminationGracePeriodSeconds: 60
    - target: Containers
      containers:
        types: [App, Sidecar]
      when: self.?lifecycle.?preStop.?sleep.?seconds.orValue(0) > 60
      set:
        lifecycle:
          preStop:
            sleep:
              seconds: 60
    - target: Containers
      containers:
        types: [App, Sidecar]
      when: self.?lifecycle.?postStart.?sleep.?seconds.orValue(0) > 60
      set:
        lifecycle:
          postStart:
            sleep:
              seconds: 60
