# Adds an agent, its set-up and their shared volume to a pod that asks for them.
# The agent is a native sidecar, so a Job still finishes. Both start before the
# pod's own init containers. A pod that runs its own agent gets none of the three.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: inject-sidecar
spec:
  match:
    kinds: [Pod]
    when: >-
      pod.?metadata.?annotations[?'example.com/agent'].orValue('') == 'true'
      && pod.spec.containers.all(c, c.name != 'agent')
  steps:
    - target: Pod
      position: First
      default:
        spec:
          initContainers:
            - name: agent-setup
              image: registry.example.com/agent-setup:1.4
              volumeMounts:
                - name: agent
                  mountPath: /agent
            - name: agent
              image: registry.example.com/agent:1.4
              restartPolicy: Always
              volumeMounts:
                - name: agent
                  mountPath: /agent
          volumes:
            - name: agent
              emptyDir: {}
