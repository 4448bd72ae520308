spec:
  steps: [
