apiVersion: mesh.example.com/v1
kind: Route
metadata: {name: checkout}
spec: {host: shop.example.com}
---
apiVersion: mesh.example.com/v1
kind: Route
metadata: {name: checkout}
spec: {host: shop.example.com, timeout: 5s}
