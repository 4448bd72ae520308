# Gives the first container of a pod that asks for it a token to log in to Vault with.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: first-container-volume
spec:
  match:
    kinds: [Pod]
    when: pod.?metadata.?annotations[?'example.com/vault-token'].orValue('') == 'true'
  steps:
    - target: Pod
      default:
        spec:
          volumes:
            - name: vault-token
              projected:
                sources:
                  - serviceAccountToken:
                      audience: vault
                      path: token
    - target: Containers
      when: self.name == pod.spec.containers[0].name
      default:
        volumeMounts:
          - name: vault-token
            mountPath: /var/run/secrets/vault
