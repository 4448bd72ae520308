package kubeschema

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// CopiedToPods are the parts of a pod template that a controller copies to its Pods.
var CopiedToPods = [][]string{{"metadata", "labels"}, {"metadata", "annotations"}, {"metadata", "finalizers"}, {"spec"}}

// PodIdentity stands in for the values that only a cluster decides, and that differ between a workload's Pods.
type PodIdentity struct {
	// Suffix is what a controller appends to a name: a template's hash, or the time of a CronJob's run.
	Suffix string
	// UID is that of the Pod's controller.
	UID string
	// Ordinal is the number of a StatefulSet's Pod, and the generation of a DaemonSet's.
	Ordinal int
}

// MadeUpIdentity is the same every time, so that the same template gives the same Pod.
var MadeUpIdentity = PodIdentity{Suffix: "5d8f7c6b94", UID: "11111111-1111-4111-8111-111111111111"}

// MakesPods reports whether a controller makes Pods from one of an object's templates.
func (k *Kind) MakesPods(template *jsontree.Node) bool {
	if !k.IsPod(template) || k.Builtin && !k.IsWorkload() {
		return false
	}
	// No Pod comes of a template that has another type of value where a controller must add to it.
	admits := func(kind jsontree.Kind, keys ...string) bool {
		return template.Get(keys...).IsNull() || template.Get(keys...).Kind() == kind
	}
	return admits(jsontree.Object, "metadata") && admits(jsontree.Object, "metadata", "labels") &&
		admits(jsontree.Object, "spec") && admits(jsontree.Array, "spec", "volumes")
}

// podControllers has the service account in kube-system that creates each workload's Pods.
var podControllers = map[GroupKind]string{
	deployment:            "replicaset-controller",
	replicaSet:            "replicaset-controller",
	statefulSet:           "statefulset-controller",
	daemonSet:             "daemon-set-controller",
	replicationController: "replication-controller",
	JobKind:               "job-controller",
	cronJob:               "job-controller",
}

// PodController returns the name of the service account in kube-system that creates the kind's
// Pods. It is "" for a custom kind.
func (k *Kind) PodController() string { return podControllers[k.GroupKind] }

// PodOwner returns the kind that owns the Pods of a workload.
func PodOwner(workload GroupKind) GroupKind {
	switch workload {
	case deployment:
		return replicaSet
	case cronJob:
		return JobKind
	default:
		return workload
	}
}

// PodLabel returns a label that tells a workload's Pods from the others of their PodOwner's kind, or "".
func PodLabel(workload GroupKind) string {
	if workload == deployment {
		return appsv1.DefaultDeploymentUniqueLabelKey
	}
	return ""
}

// BarePod returns a Pod that has nothing but what is copied from a workload's template.
func BarePod(template *jsontree.Node) *jsontree.Node {
	pod := jsontree.NewObject(textMember("apiVersion", "v1"), textMember("kind", PodKind.Kind))
	for _, part := range CopiedToPods {
		pod = pod.Put(part, template.Get(part...))
	}
	return pod
}

// CompletePod returns a BarePod with what the workload's controller adds to it: a name, an owner,
// labels, and a StatefulSet's host name and claims. It replaces nothing that the template has.
// Nothing is known of a custom kind's controller, so the object itself is taken for the owner.
func (k *Kind) CompletePod(pod, workload *jsontree.Node, identity PodIdentity) *jsontree.Node {
	name := cmp.Or(workload.Get("metadata", "name").Text(), Name(workload)+identity.Suffix)
	apiVersion, kind := workload.Get("apiVersion").Text(), PodOwner(k.GroupKind).Kind
	switch k.GroupKind {
	case deployment:
		name += "-" + identity.Suffix
		pod = withLabel(pod, PodLabel(deployment), identity.Suffix)
	case cronJob:
		name += "-" + identity.Suffix
		pod = withJobLabels(pod, name, identity)
	case JobKind:
		pod = withJobLabels(pod, name, identity)
	case daemonSet:
		pod = withLabel(pod, appsv1.ControllerRevisionHashLabelKey, identity.Suffix)
		pod = withLabel(pod, "pod-template-generation", strconv.Itoa(identity.Ordinal+1))
	case statefulSet:
		pod = asMemberOfSet(pod, workload, name, identity)
	}
	owner := jsontree.NewObject(
		textMember("apiVersion", apiVersion), textMember("kind", kind), textMember("name", name), textMember("uid", identity.UID),
		jsontree.Member{Key: "controller", Value: jsontree.NewBool(true)},
		jsontree.Member{Key: "blockOwnerDeletion", Value: jsontree.NewBool(true)},
	)
	pod = withText(pod, name+"-", "metadata", "generateName")
	return pod.Put([]string{"metadata", "ownerReferences"}, jsontree.NewArray(owner))
}

// withJobLabels adds the labels by which a Job finds its Pods, in their present and their older spelling.
func withJobLabels(pod *jsontree.Node, job string, identity PodIdentity) *jsontree.Node {
	pod = withLabel(pod, batchv1.JobNameLabel, job)
	pod = withLabel(pod, "job-name", job)
	pod = withLabel(pod, batchv1.ControllerUidLabel, identity.UID)
	return withLabel(pod, "controller-uid", identity.UID)
}

func asMemberOfSet(pod, set *jsontree.Node, setName string, identity PodIdentity) *jsontree.Node {
	ordinal := strconv.Itoa(identity.Ordinal)
	name := setName + "-" + ordinal
	pod = withText(pod, name, "metadata", "name")
	pod = withLabel(pod, appsv1.ControllerRevisionHashLabelKey, setName+"-"+identity.Suffix)
	pod = withLabel(pod, appsv1.StatefulSetPodNameLabel, name)
	pod = withLabel(pod, appsv1.PodIndexLabel, ordinal)
	pod = withText(pod, name, "spec", "hostname")
	if service := set.Get("spec", "serviceName").Text(); service != "" {
		pod = withText(pod, service, "spec", "subdomain")
	}

	own := pod.Get("spec", "volumes")
	var claims []*jsontree.Node
	for _, template := range set.Get("spec", "volumeClaimTemplates").Items() {
		volume := template.Get("metadata", "name").Text()
		if !slices.ContainsFunc(own.Items(), itemNamed(volume, "name").Matches) {
			claim := jsontree.NewObject(textMember("name", volume))
			claims = append(claims, withText(claim, volume+"-"+name, "persistentVolumeClaim", "claimName"))
		}
	}
	return pod.Put([]string{"spec", "volumes"}, own.WithItems(append(claims, own.Items()...)))
}

func withLabel(pod *jsontree.Node, key, value string) *jsontree.Node {
	return withText(pod, value, "metadata", "labels", key)
}

// withText puts a string at keys, unless there is a value already.
func withText(node *jsontree.Node, text string, keys ...string) *jsontree.Node {
	if node.Get(keys...) != nil {
		return node
	}
	return node.Put(keys, jsontree.NewString(text))
}

func textMember(key, text string) jsontree.Member {
	return jsontree.Member{Key: key, Value: jsontree.NewString(text)}
}
