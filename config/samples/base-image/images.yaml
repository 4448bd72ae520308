- image: registry.example.com/shop/web:1.4
  annotations:
    org.opencontainers.image.base.name: debian:13-slim
- image: registry.example.com/shop/worker:2.0
