resources: [web.yaml, settings.yaml]
