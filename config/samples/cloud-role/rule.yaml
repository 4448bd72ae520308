# Lets a Pod assume the AWS role that its ServiceAccount names. The lookup has no namespace,
# so it finds only the Pod's own account. The chart needs ServiceAccount in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: cloud-role
spec:
  variables:
    - name: account
      lookup:
        kind: ServiceAccount
        name:
          # In a cluster serviceAccountName is always set. A manifest may use its older spelling, or neither.
          $cel: "[?pod.spec.?serviceAccountName, ?pod.spec.?serviceAccount, 'default'].filter(name, name != '')[0]"
        optional: true
    - name: role
      expression: >-
        variables.account == null ? '' :
        variables.account.metadata.?annotations[?'eks.amazonaws.com/role-arn'].orValue('')
  match:
    kinds: [Pod]
    when: variables.role != ''
  steps:
    - target: Pod
      default:
        spec:
          volumes:
            - name: cloud-token
              projected:
                sources:
                  - serviceAccountToken:
                      audience: sts.amazonaws.com
                      path: token
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      default:
        env:
          - name: AWS_ROLE_ARN
            value:
              $cel: variables.role
          - name: AWS_WEB_IDENTITY_TOKEN_FILE
            value: /var/run/secrets/cloud/token
        volumeMounts:
          - name: cloud-token
            mountPath: /var/run/secrets/cloud
            readOnly: true
