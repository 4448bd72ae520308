package kubeschema

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// gainedAfterAdmission are the fields that most Pods get only after the webhooks have seen it created.
var gainedAfterAdmission = [][]string{
	{"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "creationTimestamp"},
	{"metadata", "managedFields"}, {"spec", "nodeName"}, {"spec", EphemeralContainers}, {"status"},
}

// TokenVolume matches the name that the ServiceAccount plugin generates for its volume.
var TokenVolume = regexp.MustCompile(`^kube-api-access-[a-z0-9]{1,5}$`)

// IsTokenVolume reports whether a volume is the one that the ServiceAccount plugin adds.
func IsTokenVolume(volume *jsontree.Node) bool {
	return TokenVolume.MatchString(volume.Get("name").Text()) && volume.Get("projected") != nil
}

// AsCreated returns a stored Pod as near as can be to what the webhooks left of it when it was created.
func AsCreated(pod *jsontree.Node) *jsontree.Node {
	for _, keys := range gainedAfterAdmission {
		pod = pod.Put(keys, nil)
	}
	// Only a StatefulSet names its Pods itself.
	if pod.Get("metadata", "generateName") != nil && Controller(pod).Get("kind").Text() != statefulSet.Kind {
		pod = pod.Put([]string{"metadata", "name"}, nil)
	}
	return pod
}

// IsSettledByScheduling reports whether the value at a path of a scheduled Pod says nothing of what it was created with.
func IsSettledByScheduling(path fieldpath.Path) bool {
	return startsWithKeys(path, "spec", "schedulingGates") || startsWithKeys(path, "spec", "nodeName")
}

// LimitOfRequest returns the path of the limit that a Pod's container gets as its request if it has
// none. It returns nil for a path that is not that of a container's request.
func LimitOfRequest(path fieldpath.Path) fieldpath.Path {
	keys := path.MapKeys()
	if len(keys) != 5 || !slices.Contains(ContainerLists, keys[1]) || !startsWithKeys(path, "spec", keys[1], "resources", "requests") {
		return nil
	}
	return path[:len(path)-2].Join(fieldpath.Segment{Key: "limits"}, path[len(path)-1])
}

// IsConfidential reports whether a path leads into a Secret's data, or to the copy of that which kubectl apply keeps.
func IsConfidential(kind GroupKind, path fieldpath.Path) bool {
	if kind != SecretKind {
		return false
	}
	return startsWithKeys(path, "data") || startsWithKeys(path, "stringData") ||
		startsWithKeys(path, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

func startsWithKeys(path fieldpath.Path, keys ...string) bool {
	own := path.MapKeys()
	return len(own) >= len(keys) && slices.Equal(own[:len(keys)], keys)
}
