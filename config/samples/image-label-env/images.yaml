- image: registry.example.com/shop/web:1.4
  labels:
    org.opencontainers.image.revision: 3f2a9c1
- image: registry.example.com/shop/worker:2.0
