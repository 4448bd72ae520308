package export

import (
	"reflect"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// support says how a policy may edit a field.
type support struct {
	// check, if set, states what could make an edit invalid. For a map, or a
	// list whose items have keys, it is called for each entry or item.
	check func(*edit)
	// removable lets the field, or any part of it, be removed.
	removable bool
	// refilled marks a field that an admission plugin puts back, so that removing it does nothing.
	refilled bool
	// computable is set if check sees to the format of a computed value.
	computable bool
	// whole marks a struct that is written as one value.
	whole bool
}

type fields map[string]support

var (
	containerModel = reflect.TypeFor[corev1.Container]()
	podSpecModel   = reflect.TypeFor[corev1.PodSpec]()
	metadataModel  = reflect.TypeFor[metav1.ObjectMeta]()
	seccompModel   = reflect.TypeFor[corev1.SeccompProfile]()
)

// supportedFields has the structs whose fields the API server validates together. Of those,
// a policy edits only the fields that are listed, each with the checks that package validity
// makes of it. In any other struct, it edits the fields that validity has no such check of.
func supportedFields() map[reflect.Type]fields {
	writable, removable := support{}, support{removable: true}
	id := support{check: idIsInRange, computable: true}
	user := support{check: userSuitsNonRoot, computable: true}
	seccomp := support{check: seccompAnnotationAgrees, whole: true}
	handler := support{check: containerCanHaveHandlers, removable: true}
	source := support{check: volumeIsNoDevice}
	variableSource := support{check: variableSourceIsComplete}

	return map[reflect.Type]fields{
		metadataModel: {
			"labels":      {check: labelIsFree, removable: true},
			"annotations": {check: annotationFits, removable: true},
		},
		reflect.TypeFor[corev1.ConfigMap]():        {"data": {check: dataFits, removable: true}},
		reflect.TypeFor[batchv1.Job]():             {"spec": writable},
		reflect.TypeFor[batchv1.JobTemplateSpec](): {"spec": writable},
		reflect.TypeFor[batchv1.JobSpec]():         {"ttlSecondsAfterFinished": removable},

		reflect.TypeFor[corev1.Pod](): {"spec": writable},
		podSpecModel: {
			"affinity":                      removable,
			"automountServiceAccountToken":  {check: tokenGoes},
			"containers":                    writable,
			"dnsConfig":                     writable,
			"dnsPolicy":                     {check: policyNeedsNoNameservers},
			"enableServiceLinks":            removable,
			"hostAliases":                   removable,
			"imagePullSecrets":              removable,
			"initContainers":                writable,
			"nodeSelector":                  removable,
			"overhead":                      {refilled: true},
			"preemptionPolicy":              {refilled: true},
			"priority":                      {refilled: true},
			"priorityClassName":             {check: classValuesGo("priority", "preemptionPolicy")},
			"runtimeClassName":              {check: classValuesGo("overhead")},
			"schedulerName":                 writable,
			"securityContext":               writable,
			"terminationGracePeriodSeconds": {check: sleepsFitTheGracePeriod},
			"tolerations":                   removable,
			"topologySpreadConstraints":     removable,
			"volumes":                       {check: removedVolumeIsUnused, removable: true},
		},
		reflect.TypeFor[corev1.PodDNSConfig](): {
			"nameservers": writable, "options": removable, "searches": {check: searchesFit, removable: true},
		},
		reflect.TypeFor[corev1.NodeAffinity](): {
			"preferredDuringSchedulingIgnoredDuringExecution": removable, "requiredDuringSchedulingIgnoredDuringExecution": removable,
		},
		reflect.TypeFor[corev1.NodeSelectorTerm](): {"matchExpressions": {check: valuesAreLabels, removable: true}},
		reflect.TypeFor[corev1.Volume](): {
			"name": writable, "configMap": source, "csi": source, "downwardAPI": source, "emptyDir": source,
			"hostPath": source, "nfs": source, "projected": source, "secret": source,
		},
		reflect.TypeFor[corev1.PodSecurityContext](): {
			"fsGroup": id, "fsGroupChangePolicy": removable, "runAsGroup": id, "runAsNonRoot": {check: nonRootSuitsUser},
			"runAsUser": user, "seLinuxOptions": removable, "seccompProfile": seccomp, "supplementalGroups": removable,
		},

		containerModel: {
			"args":            removable,
			"command":         removable,
			"env":             removable,
			"envFrom":         removable,
			"image":           {check: imageIsTrimmed, computable: true},
			"imagePullPolicy": writable,
			"lifecycle":       handler,
			"livenessProbe":   handler,
			"name":            {check: containerFitsThePod},
			"readinessProbe":  handler,
			"resources":       writable,
			"restartPolicy":   {check: onlyNewSidecarsRestart},
			"securityContext": writable,
			"startupProbe":    handler,
			"tty":             removable,
			"volumeMounts":    {check: mountFits, removable: true},
			"workingDir":      removable,
		},
		reflect.TypeFor[corev1.EnvVar](): {"name": writable, "value": {check: refersToNoVariable, removable: true}, "valueFrom": writable},
		reflect.TypeFor[corev1.EnvVarSource](): {
			"configMapKeyRef": variableSource, "fieldRef": variableSource, "resourceFieldRef": variableSource, "secretKeyRef": variableSource,
		},
		reflect.TypeFor[corev1.EnvFromSource]():        {"configMapRef": writable, "prefix": writable, "secretRef": writable},
		reflect.TypeFor[corev1.ResourceRequirements](): {"limits": {check: limitFits, removable: true}, "requests": {check: requestFits}},
		reflect.TypeFor[corev1.Lifecycle]():            {"postStart": removable, "preStop": removable},
		reflect.TypeFor[corev1.LifecycleHandler]():     {"exec": writable, "httpGet": writable, "sleep": {check: sleepFitsTheGracePeriod}},
		reflect.TypeFor[corev1.Probe](): {
			"exec": writable, "grpc": writable, "httpGet": writable, "tcpSocket": writable,
			"failureThreshold": removable, "initialDelaySeconds": removable, "periodSeconds": removable, "timeoutSeconds": removable,
		},
		reflect.TypeFor[corev1.SecurityContext](): {
			"allowPrivilegeEscalation": {check: escalationCanBeForbidden}, "capabilities": writable, "readOnlyRootFilesystem": removable,
			"runAsGroup": id, "runAsNonRoot": {check: nonRootSuitsUser}, "runAsUser": user, "seLinuxOptions": removable, "seccompProfile": seccomp,
		},
		reflect.TypeFor[corev1.Capabilities](): {"add": {check: capabilitiesSuitEscalation, removable: true}, "drop": removable},
	}
}
