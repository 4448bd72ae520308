# Keeps a node until the Jobs on it have finished. The label is for CAST AI and
# the annotation for Karpenter: keep the one you need. A CronJob's Pods belong
# to Jobs too.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: protect-job-pods
spec:
  match:
    kinds: [Pod]
    when: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'Job')
  steps:
    - target: Pod
      set:
        metadata:
          labels:
            autoscaling.cast.ai/removal-disabled: "true"
          annotations:
            karpenter.sh/do-not-disrupt: "true"
