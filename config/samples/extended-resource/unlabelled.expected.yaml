apiVersion: v1
kind: Node
metadata:
  name: worker-1
status:
  capacity:
    cpu: "8"
  allocatable:
    cpu: 7900m
