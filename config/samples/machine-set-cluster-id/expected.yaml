apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata:
  name: workers-a
  namespace: openshift-machine-api
  labels:
    machine.openshift.io/cluster-api-cluster: eu-7xk2p
spec:
  replicas: 2
  selector:
    matchLabels:
      machine.openshift.io/cluster-api-cluster: eu-7xk2p
      machine.openshift.io/cluster-api-machineset: eu-7xk2p-workers-a
  template:
    metadata:
      labels:
        machine.openshift.io/cluster-api-cluster: eu-7xk2p
        machine.openshift.io/cluster-api-machineset: eu-7xk2p-workers-a
        machine.openshift.io/cluster-api-machine-role: worker
    spec:
      providerSpec:
        value:
          instanceType: m6i.xlarge
          iamInstanceProfile:
            id: eu-7xk2p-worker-profile
          securityGroups:
            - filters:
                - name: tag:Name
                  values: [eu-7xk2p-node]
          subnet:
            filters:
              - name: tag:Name
                values: [eu-7xk2p-subnet-private-eu-west-1a]
          tags:
            - name: kubernetes.io/cluster/eu-7xk2p
              value: owned
