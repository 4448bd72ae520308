- kinds: [ConfigMap]
  Object:
    - 'data: {«a|b|.a|!a/b|!..a»: «one|two»}'
    - 'binaryData: {«a|b|!a/b»: «YQ==|Yg==»}'
    - 'immutable: @bool'

- kinds: [Secret]
  Object:
    - 'data: {«a|b|tls.crt|tls.key|username|password|ssh-privatekey|.dockercfg|.dockerconfigjson|!a/b»: «YQ==|e30=|""»}'
    - 'stringData: {«a|b|tls.crt|username|ssh-privatekey|.dockercfg|.dockerconfigjson|!a/b»: «one|"{}"|""»}'
    - 'type: «Opaque|example.com/own|kubernetes.io/«tls|basic-auth|ssh-auth|dockercfg|dockerconfigjson|service-account-token»»'
    - '«immutable: @bool|metadata: {annotations: {kubernetes.io/service-account.name: «default|""»}}»'

- kinds: [PersistentVolumeClaim]
  Object:
    - 'spec: {@claimSpec}'
    - 'spec: {«dataSource|dataSourceRef»: {@dataSource}}'
    - '«spec: {storageClassName: «fast|slow»}|metadata: {annotations: {volume.beta.kubernetes.io/storage-class: «fast|slow»}}»'
