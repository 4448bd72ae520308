apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
spec:
  headGroupSpec:
    template:
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.46.0
  workerGroupSpecs:
    - groupName: cpu
      replicas: 2
      template:
        metadata:
          labels:
            group: cpu
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.46.0
    - groupName: gpu
      replicas: 2
      template:
        metadata:
          labels:
            group: gpu
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.46.0-gpu
              resources:
                limits:
                  nvidia.com/gpu: 1
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
              effect: NoSchedule
    - groupName: spot-gpu
      replicas: 2
      template:
        metadata:
          labels:
            group: spot-gpu
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.46.0-gpu
              resources:
                limits:
                  nvidia.com/gpu: 1
          tolerations:
            - key: spot
              operator: Exists
              effect: NoSchedule
            - key: nvidia.com/gpu
              operator: Exists
              effect: NoSchedule
