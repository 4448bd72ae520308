# The benchmark's three rules as someone would write them by hand: one mutation of direct
# patches. It does not check that its result is valid, as an exported policy does.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: handwritten
spec:
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
    - name: proxy
      expression: |
        [{"name": "HTTP_PROXY", "value": "http://proxy.example.com:3128"},
         {"name": "HTTPS_PROXY", "value": "http://proxy.example.com:3128"},
         {"name": "NO_PROXY", "value": "localhost,127.0.0.1,10.0.0.0/8,.svc,.cluster.local"}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          (!has(object.spec.dnsConfig) ?
            [JSONPatch{op: "add", path: "/spec/dnsConfig", value: {"options": [{"name": "single-request-reopen"}]}}] :
           !has(object.spec.dnsConfig.options) ?
            [JSONPatch{op: "add", path: "/spec/dnsConfig/options", value: [{"name": "single-request-reopen"}]}] :
           !object.spec.dnsConfig.options.exists(o, o.name == "single-request-reopen") ?
            [JSONPatch{op: "add", path: "/spec/dnsConfig/options/-", value: {"name": "single-request-reopen"}}] : [])
          + (has(object.spec.securityContext.runAsNonRoot) ? [] :
            [JSONPatch{op: "add", path: "/spec/securityContext/runAsNonRoot", value: true}])
          + object.spec.containers.transformList(i, c, !has(c.env),
            JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/env", value: variables.proxy})
          + object.spec.containers.transformList(i, c, has(c.env) && !c.env.exists(e, e.name == "HTTP_PROXY"),
            JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/env/-", value: variables.proxy[0]})
          + object.spec.containers.transformList(i, c, has(c.env) && !c.env.exists(e, e.name == "HTTPS_PROXY"),
            JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/env/-", value: variables.proxy[1]})
          + object.spec.containers.transformList(i, c, has(c.env) && !c.env.exists(e, e.name == "NO_PROXY"),
            JSONPatch{op: "add", path: "/spec/containers/" + string(i) + "/env/-", value: variables.proxy[2]})
          + object.spec.?initContainers.orValue([]).transformList(i, c,
            JSONPatch{op: "add", path: "/spec/initContainers/" + string(i) + "/env",
              value: c.?env.orValue([]) + variables.proxy.filter(p, !c.?env.orValue([]).exists(e, e.name == p.name))})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: handwritten
spec:
  policyName: handwritten
