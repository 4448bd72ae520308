package kubeschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const everyField = `["*"]`

// subresourceFreezes starts from nothing, since the API server
// refuses or discards all that a subresource is not about.
func subresourceFreezes(parent *Kind, subresource Subresource) freezes {
	table := freezes{everyField: frozen}
	switch subresource {
	case BindingSubresource:
		maps.Copy(table, bindingFreezes())
	case EphemeralSubresource:
		maps.Copy(table, ephemeralFreezes())
	case StatusSubresource:
		maps.Copy(table, statusFreezes(parent))
	}
	return table
}

// bindingFreezes leaves the labels and annotations, which the API server copies to the Pod.
// It does not check them against the Pod, so those that a Pod may not change are frozen here. So
// are those that it parses, since a wrong value would get every later write of the Pod refused.
func bindingFreezes() freezes {
	table := freezes{"metadata": frozen, "metadata.labels": mutable, "metadata.annotations": mutable}
	for path, freeze := range frozenByKind[PodKind] {
		if strings.HasPrefix(path, "metadata.annotations") {
			table[path] = freeze
		}
	}
	for _, key := range []string{corev1.SeccompPodAnnotationKey, corev1.SeccompContainerAnnotationKeyPrefix + "*", corev1.TolerationsAnnotationKey} {
		table[fmt.Sprintf("metadata.annotations[%q]", key)] = frozen
	}
	return table
}

// ephemeralFields are those that an ephemeral container may have, but for name and
// targetContainerName. Those say which container it is, to kubectl debug and to its user.
var ephemeralFields = []string{
	"image", "imagePullPolicy", "command", "args", "workingDir", "env", "envFrom", "volumeMounts", "volumeDevices",
	"terminationMessagePath", "terminationMessagePolicy", "securityContext", "stdin", "stdinOnce", "tty",
}

func ephemeralFreezes() freezes {
	table := freezes{"spec": frozen}
	for _, field := range ephemeralFields {
		table["spec."+EphemeralContainers+"."+field] = mutable
	}
	return table
}

// CanChangeInEphemeral reports whether a rule can change a field of an ephemeral container.
func CanChangeInEphemeral(field string) bool { return slices.Contains(ephemeralFields, field) }

// writableStatus has the fields of status that rules may change, for each kind of Kubernetes' own
// in which that is not just the conditions. The API server checks the others against each other, the spec
// or their stored values: counters, addresses, the states of containers, a Job's conditions.
var writableStatus = map[GroupKind][]string{
	PodKind:                    {"conditions", "message", "reason"},
	{Kind: "Node"}:             {"conditions", "capacity", "allocatable", "addresses", "images", "nodeInfo"},
	{Kind: "Service"}:          {"conditions", "loadBalancer"},
	{Kind: "PersistentVolume"}: {"message", "reason"},
	JobKind:                    {},
	crdKind:                    {},
	{Group: "apiregistration.k8s.io", Kind: "APIService"}: {},
	// kubegraft tells by a Mutation's status whether the rule runs.
	{Group: "kubegraft.io", Kind: "Mutation"}:                                   {},
	{Group: "networking.k8s.io", Kind: "Ingress"}:                               {"loadBalancer"},
	{Group: "certificates.k8s.io", Kind: "CertificateSigningRequest"}:           {},
	{Group: "certificates.k8s.io", Kind: "PodCertificateRequest"}:               {},
	{Group: "internal.apiserver.k8s.io", Kind: "StorageVersion"}:                {},
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "FlowSchema"}:                 {},
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "PriorityLevelConfiguration"}: {},
	{Group: "storagemigration.k8s.io", Kind: "StorageVersionMigration"}:         {},
}

// statusFreezes leaves all of a custom kind's status to be checked against its CRD.
func statusFreezes(kind *Kind) freezes {
	fields, listed := writableStatus[kind.GroupKind]
	switch {
	case listed:
	case !kind.Builtin:
		return freezes{"status": mutable}
	case kind.Versions[0].Type.Child("status").Fields["conditions"] != nil:
		fields = []string{"conditions"}
	}
	table := freezes{"status": frozen}
	for _, field := range fields {
		table["status."+field] = mutable
	}
	return table
}
