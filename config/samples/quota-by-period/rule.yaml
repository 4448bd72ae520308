# Gives a ResourceQuota the limits that a ConfigMap has for its period. Rules have no clock, so
# a CronJob for each period sets the label. That write is also what makes the rule run:
#   kubectl label resourcequota -A -l example.com/period --overwrite example.com/period=night
# The chart needs ConfigMap in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: quota-by-period
spec:
  match:
    kinds: [ResourceQuota]
    objectSelector:
      matchExpressions:
        - {key: example.com/period, operator: Exists}
  variables:
    - name: schedule
      lookup: {kind: ConfigMap, namespace: platform, name: quota-schedule}
  steps:
    - set:
        spec:
          hard:
            $cel: yaml.parse(variables.schedule.data[object.metadata.labels['example.com/period']])
