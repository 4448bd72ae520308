# Sends the Pods that use cluster DNS to the cache on their node. With the policy None the
# kubelet adds no search domains. The cluster's are made from its DNS domain, as kubeadm stores
# it; add any that your nodes have. On the host's network, ClusterFirst means the node's
# resolver, and is left. The chart needs ConfigMap in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: node-local-dns
spec:
  variables:
    - name: kubeadm
      lookup: {kind: ConfigMap, namespace: kube-system, name: kubeadm-config}
    - name: domain
      expression: string(yaml.parse(variables.kubeadm.data.ClusterConfiguration).networking.dnsDomain)
    - name: policy
      expression: pod.spec.?dnsPolicy.orValue('ClusterFirst')
  match:
    kinds: [Pod]
    os: linux
    excludeNamespaces: [kube-system]
    when: >-
      variables.policy == 'ClusterFirstWithHostNet'
      || variables.policy == 'ClusterFirst' && !pod.spec.?hostNetwork.orValue(false)
  steps:
    - target: Pod
      position: First
      set:
        spec:
          dnsPolicy: None
          dnsConfig:
            nameservers: [169.254.20.10]
            searches:
              $cel: "[request.namespace + '.svc.', 'svc.', ''].map(prefix, prefix + variables.domain)"
    - target: Pod
      default:
        spec:
          dnsConfig:
            options:
              - name: ndots
                value: "5"
