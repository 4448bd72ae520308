# A Helm 4 post-renderer. It runs the kubegraft that is on PATH.
apiVersion: v1
type: postrenderer/v1
name: kubegraft
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: sh
      args: ["${HELM_PLUGIN_DIR}/post-render.sh"]
    - os: windows
      command: kubegraft
      args: [apply]
