apiVersion: v2
name: kubegraft
description: A mutating admission webhook. Write the piece of the object that you want; it makes a verified JSON Patch.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
keywords: [admission, mutation, webhook]
