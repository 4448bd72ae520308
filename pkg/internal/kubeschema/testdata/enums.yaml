# What else an object needs, by path, before validation looks at a field with an enum.
core.v1.HostPathVolumeSource.type: {spec.hostPath.path: /a}
core.v1.ContainerResizePolicy.resourceName: {spec.containers.resizePolicy.restartPolicy: NotRequired}
core.v1.ContainerResizePolicy.restartPolicy: {spec.containers.resizePolicy.resourceName: cpu}
core.v1.Lifecycle.stopSignal: {spec.os.name: linux}
flowcontrol.v1.LimitResponse.type: {spec.type: Limited}
