- image: registry.example.com/tools/shell:3
  digest: sha256:9c1185a5c5e9fc54612808977ee8f548b2258d31a4f3e0d7b6c2e1f08a7d5b43
