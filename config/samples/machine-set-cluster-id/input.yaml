apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata:
  name: workers-a
  namespace: openshift-machine-api
  labels:
    machine.openshift.io/cluster-api-cluster: CLUSTER_ID
spec:
  replicas: 2
  selector:
    matchLabels:
      machine.openshift.io/cluster-api-cluster: CLUSTER_ID
      machine.openshift.io/cluster-api-machineset: CLUSTER_ID-workers-a
  template:
    metadata:
      labels:
        machine.openshift.io/cluster-api-cluster: CLUSTER_ID
        machine.openshift.io/cluster-api-machineset: CLUSTER_ID-workers-a
        machine.openshift.io/cluster-api-machine-role: worker
    spec:
      providerSpec:
        value:
          instanceType: m6i.xlarge
          iamInstanceProfile:
            id: CLUSTER_ID-worker-profile
          securityGroups:
            - filters:
                - name: tag:Name
                  values: [CLUSTER_ID-node]
          subnet:
            filters:
              - name: tag:Name
                values: [CLUSTER_ID-subnet-private-eu-west-1a]
          tags:
            - name: kubernetes.io/cluster/CLUSTER_ID
              value: owned
