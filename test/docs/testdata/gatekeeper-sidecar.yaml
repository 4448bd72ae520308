# The API server gives this container a token and limits between its two calls of the webhook.
apiVersion: mutations.gatekeeper.sh/v1
kind: Assign
metadata: {name: sidecar}
spec:
  applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}]
  location: "spec.containers[name: proxy]"
  parameters: {assign: {value: {name: proxy, image: "proxy:2"}}}
