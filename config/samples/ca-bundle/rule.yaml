# Mounts the ca-bundle ConfigMap in every container of a pod that asks for it.
# A pod that has another volume of that name keeps it, and gets no mount.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: ca-bundle
spec:
  match:
    kinds: [Pod]
    when: pod.?metadata.?annotations[?'example.com/ca-bundle'].orValue('') == 'true'
  steps:
    - target: Pod
      default:
        spec:
          volumes:
            - name: ca-bundle
              configMap:
                name: ca-bundle
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      when: pod.spec.?volumes.orValue([]).exists(v, v.name == 'ca-bundle' && v.?configMap.?name.orValue('') == 'ca-bundle')
      default:
        volumeMounts:
          - name: ca-bundle
            mountPath: /etc/ssl/certs
            readOnly: true
