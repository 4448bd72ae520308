apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations:
    linkerd.io/inject: disabled
    config.linkerd.io/default-inbound-policy: all-authenticated
