- image: registry.example.com/shop/web:1.4
  digest: sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2
- image: registry.example.com/shop/worker:2.0
  digest: sha256:9c1185a5c5e9fc54612808977ee8f548b2258d31a4f3e0d7b6c2e1f08a7d5b43
