package validity

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// projections is the concern of the volumes whose files the kubelet writes.
func projections() concern {
	fileMode := between(0, 0o777)
	modes := formats{"defaultMode": fileMode}
	file := formats{"path": projectedPath, "mode": fileMode}
	return concern{
		reflect.TypeFor[corev1.ConfigMapVolumeSource]():   {required: fields{"name"}, formats: modes},
		reflect.TypeFor[corev1.SecretVolumeSource]():      {required: fields{"secretName"}, formats: modes},
		reflect.TypeFor[corev1.DownwardAPIVolumeSource](): {formats: modes},
		reflect.TypeFor[corev1.ProjectedVolumeSource](): {
			formats: modes,
			checks:  []check{{projectedPathsAreDistinct, fields{"sources"}}},
		},
		reflect.TypeFor[corev1.ConfigMapProjection](): {required: fields{"name"}},
		reflect.TypeFor[corev1.SecretProjection]():    {required: fields{"name"}},
		reflect.TypeFor[corev1.KeyToPath]():           {required: fields{"key", "path"}, formats: file},
		reflect.TypeFor[corev1.DownwardAPIVolumeFile](): {
			required: fields{"path"},
			formats:  file,
			checks:   []check{needsOneOf("fieldRef", "resourceFieldRef"), {run: fileCanReadField}},
		},
		reflect.TypeFor[corev1.ServiceAccountTokenProjection](): {
			required: fields{"path"},
			formats:  formats{"path": projectedPath, "expirationSeconds": between(600, 1<<32)},
		},
	}
}

// projectedPath keeps clear of the names that the kubelet uses to swap a volume's files.
func projectedPath(scalar *jsontree.Node) string {
	if strings.HasPrefix(scalar.Text(), "..") {
		return `cannot start with ".."`
	}
	return relativePath(scalar)
}

var fileField = podField("metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")

func fileCanReadField(file *value) {
	path := file.get("fieldRef", "fieldPath")
	path.conform(fileField, path.node)
	if selector := file.get("resourceFieldRef"); selector.present() {
		selector.get("containerName").require("is required in a volume", selector)
	}
}

func projectedPathsAreDistinct(volume *value) {
	var paths []*value
	for _, source := range volume.get("sources").items() {
		for _, key := range []string{"configMap", "secret", "downwardAPI"} {
			paths = append(paths, each(source.get(key, "items").items(), "path")...)
		}
	}
	refuseRepeats(paths, "another file of the volume has this path")
}
