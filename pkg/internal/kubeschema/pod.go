package kubeschema

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

const workloadsName = "Workloads"

var (
	deployment            = GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSet           = GroupKind{Group: "apps", Kind: "StatefulSet"}
	daemonSet             = GroupKind{Group: "apps", Kind: "DaemonSet"}
	replicaSet            = GroupKind{Group: "apps", Kind: "ReplicaSet"}
	replicationController = GroupKind{Kind: "ReplicationController"}
	cronJob               = GroupKind{Group: "batch", Kind: "CronJob"}

	workloads = []GroupKind{deployment, statefulSet, daemonSet, replicaSet, replicationController, JobKind, cronJob}

	usualPodPath      = []string{"spec", "template"}
	usualTemplatePath = fieldpath.Of(usualPodPath...)

	podPaths = map[GroupKind][]string{
		PodKind:               {},
		deployment:            usualPodPath,
		statefulSet:           usualPodPath,
		daemonSet:             usualPodPath,
		replicaSet:            usualPodPath,
		replicationController: usualPodPath,
		JobKind:               usualPodPath,
		cronJob:               {"spec", "jobTemplate", "spec", "template"},
		{Kind: "PodTemplate"}: {"template"},
	}
)

// Workloads returns the kinds that a rule can name together under that word.
func Workloads() []GroupKind { return slices.Clone(workloads) }

// The lists of containers in a pod's spec. Ephemeral containers arrive only through a subresource.
const (
	AppContainers       = "containers"
	InitContainers      = "initContainers"
	EphemeralContainers = "ephemeralContainers"
)

// ContainerLists has them all, in the order that their containers start.
var ContainerLists = []string{InitContainers, AppContainers, EphemeralContainers}

// Pod returns the map that holds the pod metadata and spec of a kind that has one pod at most, or nil.
// Pods serves every kind.
func (k *Kind) Pod(object *jsontree.Node) *jsontree.Node {
	if pod := object.Get(k.PodPath...); k.IsPod(pod) {
		return pod
	}
	return nil
}

// WithMetadata returns a pod as an API server sends it. There, the template of a built-in
// kind always has metadata, which a Job's manifest often leaves out.
func (k *Kind) WithMetadata(pod *jsontree.Node) *jsontree.Node {
	if pod == nil || !k.Builtin || !pod.Get("metadata").IsNull() {
		return pod
	}
	return pod.With(jsontree.Member{Key: "metadata", Value: jsontree.NewObject()})
}

// TemplatePath returns the first of PodPaths, which is the only one in a kind that a rule is compiled for.
func (k *Kind) TemplatePath() fieldpath.Path {
	if len(k.PodPaths) == 0 {
		return nil
	}
	return k.PodPaths[0]
}

// PodType returns the type of a pod at TemplatePath, in one version of the kind.
func (k *Kind) PodType(version Version) *Type {
	switch {
	case !k.HasPod:
		return nil
	case k.GroupKind == PodKind:
		// A Pod's spec gets defaults that a template's does not.
		return version.podTemplate.with(func(t *Type) { t.Fields["spec"] = version.Type.Fields["spec"] })
	case k.Builtin:
		return version.podTemplate
	default:
		return version.Type.At(k.TemplatePath())
	}
}

// IsPodSpecField reports whether a Pod's spec has a field of that name.
func IsPodSpecField(key string) bool {
	return FromGo(reflect.TypeFor[corev1.PodSpec]()).Fields[key] != nil
}

// Name returns an object's name or, if it has none yet, its generateName.
func Name(object *jsontree.Node) string {
	return cmp.Or(object.Get("metadata", "name").Text(), object.Get("metadata", "generateName").Text())
}

// IsFilledFromClass reports whether admission plugins copy a field of a Pod's spec from its PriorityClass or its RuntimeClass.
func IsFilledFromClass(key string) bool {
	return key == "priority" || key == "preemptionPolicy" || key == "overhead"
}

// PodOS returns the operating system that a pod asks for.
func PodOS(pod *jsontree.Node) corev1.OSName {
	named := corev1.OSName(pod.Get("spec", "os", "name").Text())
	selected := corev1.OSName(pod.Get("spec", "nodeSelector", corev1.LabelOSStable).Text())
	return cmp.Or(named, selected, corev1.Linux)
}

// ContainerRole is the part that a container has in its pod.
type ContainerRole uint8

// The roles of a container.
const (
	RoleApp       ContainerRole = iota // It is in containers.
	RoleInit                           // It runs to its end before the others start.
	RoleSidecar                        // It is an init container that keeps running.
	RoleEphemeral                      // It is added to a running pod, to debug it.
)

// RoleOf returns the role of a container in the named list.
func RoleOf(list string, container *jsontree.Node) ContainerRole {
	switch {
	case list == AppContainers:
		return RoleApp
	case list == EphemeralContainers:
		return RoleEphemeral
	case container.Get("restartPolicy").Text() == string(corev1.ContainerRestartPolicyAlways):
		return RoleSidecar
	default:
		return RoleInit
	}
}

// List returns the list of a pod's spec that holds the containers with this role.
func (r ContainerRole) List() string {
	switch r {
	case RoleApp:
		return AppContainers
	case RoleEphemeral:
		return EphemeralContainers
	default:
		return InitContainers
	}
}

// SelectorPath returns where a workload keeps its selector: beside its template.
func (k *Kind) SelectorPath() []string {
	return slices.Concat(k.PodPath[:len(k.PodPath)-1], []string{"selector"})
}

// BuiltinPodPaths returns each place where some built-in kind keeps a pod's metadata and
// spec, in a stable order. The first is empty, for Pod itself. The place where a custom
// kind usually keeps its template is among them.
func BuiltinPodPaths() []fieldpath.Path {
	var paths []fieldpath.Path
	for _, keys := range slices.CompactFunc(slices.SortedFunc(maps.Values(podPaths), slices.Compare), slices.Equal) {
		paths = append(paths, fieldpath.Of(keys...))
	}
	return paths
}
