# Moves example.org and the hosts below it to example.com, in rules and TLS alike.
# Only the end of a name is rewritten, and only at a dot.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: ingress-domain
spec:
  match:
    kinds: [Ingress]
  steps:
    - each: spec.rules
      when: ('.' + self.?host.orValue('')).endsWith('.example.org')
      set:
        host:
          $cel: self.host.substring(0, self.host.lastIndexOf('example.org')) + 'example.com'
    - each: spec.tls[*].hosts
      when: ('.' + self).endsWith('.example.org')
      set:
        $cel: self.substring(0, self.lastIndexOf('example.org')) + 'example.com'
