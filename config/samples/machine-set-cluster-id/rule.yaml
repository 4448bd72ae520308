# Replaces CLUSTER_ID in OpenShift's MachineSets, so that one manifest fits every cluster.
# All steps but the first are for AWS: replace them on another cloud. The object's name
# is left, or no tool could find it again.
# The chart needs config.openshift.io/Infrastructure in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: machine-set-cluster-id
spec:
  match:
    kinds: [machine.openshift.io/MachineSet]
  variables:
    - name: infrastructure
      lookup: {kind: config.openshift.io/Infrastructure, name: cluster}
    - name: id
      expression: string(variables.infrastructure.status.infrastructureName)
  steps:
    - set:
        metadata:
          labels:
            $cel: object.metadata.?labels.orValue({}).transformMap(k, v, v.replace('CLUSTER_ID', variables.id))
        spec:
          selector:
            matchLabels:
              $cel: object.spec.selector.?matchLabels.orValue({}).transformMap(k, v, v.replace('CLUSTER_ID', variables.id))
          template:
            metadata:
              labels:
                $cel: object.spec.template.?metadata.?labels.orValue({}).transformMap(k, v, v.replace('CLUSTER_ID', variables.id))
    - set:
        spec:
          template:
            spec:
              providerSpec:
                value:
                  iamInstanceProfile:
                    id:
                      $cel: >-
                        object.spec.template.spec.providerSpec.value.?iamInstanceProfile.?id
                        .optMap(id, id.replace('CLUSTER_ID', variables.id))
    - each: spec.template.spec.providerSpec.value.securityGroups[*].filters[*].values
      set:
        $cel: self.replace('CLUSTER_ID', variables.id)
    - each: spec.template.spec.providerSpec.value.subnet.filters[*].values
      set:
        $cel: self.replace('CLUSTER_ID', variables.id)
    - each: spec.template.spec.providerSpec.value.tags
      set:
        name:
          $cel: self.name.replace('CLUSTER_ID', variables.id)
