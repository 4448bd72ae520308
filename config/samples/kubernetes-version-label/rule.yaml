# Labels each Secret with the minor version of the control plane that last wrote it. The
# API server's /version is no object, so this reads what kubeadm stores at each upgrade.
# Elsewhere, keep the version in a ConfigMap of your own. The chart needs ConfigMap in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: kubernetes-version-label
spec:
  match:
    kinds: [Secret]
  variables:
    - name: kubeadm
      lookup: {kind: ConfigMap, namespace: kube-system, name: kubeadm-config}
    - name: version
      expression: string(yaml.parse(variables.kubeadm.data.ClusterConfiguration).kubernetesVersion)
  steps:
    - set:
        metadata:
          labels:
            example.com/kubernetes-minor:
              $cel: variables.version.split('.')[1]
