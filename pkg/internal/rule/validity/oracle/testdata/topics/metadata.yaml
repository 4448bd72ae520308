# A topic is a group of pieces that bear on each other. A case draws its object and its
# rules from the same few topics. Pieces are listed under the target that they start at.
- kinds: ["*"]
  Object:
    - 'metadata: {labels: {@labelKey: @labelValue}}'
    - 'metadata: {labels: {@labelKey: @labelValue, extra: a}}'
    - 'metadata: {annotations: {«note|Example.com/Note|!"bad key"»: «a|b|""»}}'
    - 'metadata: {finalizers: [«example.com/a|example.com/b|orphan|foregroundDeletion|kubernetes|!plain|!"bad name"»]}'
    - 'metadata: {ownerReferences: [{apiVersion: «apps/v1|apps/v1|v1|!""|!a/b/c», kind: «ReplicaSet|ReplicaSet|Job|!Event|!""», name: «a|!""», uid: «"1"|"2"»,
      «controller: «true|true|false»», «blockOwnerDeletion: true||»}]}'
    - 'metadata: {«name: «other|a.b|1st|!Bad_Name|a123456789b123456789c123456789d123456789e123456789f123456»|generateName: «web-|!Bad_»»}'
