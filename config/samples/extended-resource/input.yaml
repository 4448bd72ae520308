apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels:
    example.com/dongles: "2"
status:
  capacity:
    cpu: "8"
  allocatable:
    cpu: 7900m
