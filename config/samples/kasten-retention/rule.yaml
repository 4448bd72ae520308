# Forces how many restore points an hourly Kasten policy keeps.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: kasten-retention
spec:
  match:
    kinds: [config.kio.kasten.io/Policy]
    when: object.spec.?frequency.orValue('') == '@hourly'
  steps:
    - set:
        spec:
          retention:
            hourly: 24
            daily: 7
            weekly: 4
            monthly: 12
