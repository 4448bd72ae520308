package history_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A write is what a client does to a workload, which is nil if there is none yet. It
// returns the workload as it is then stored. These make kubectl's requests without
// running it, since starting a process would take longer than a whole history.
type write func(namespace string, stored *unstructured.Unstructured) (*unstructured.Unstructured, error)

func isRefusal(err error) bool { return apierrors.IsInvalid(err) || apierrors.IsConflict(err) }

func sendWrite(ctx context.Context, api client.Client, tool tool, manifest *unstructured.Unstructured) write {
	return func(namespace string, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		object := manifest.DeepCopy()
		object.SetNamespace(namespace)
		switch {
		case tool == clientSideApply:
			return applyOnClient(ctx, client.WithFieldOwner(api, "kubectl-client-side-apply"), object, stored)
		case tool == serverSideApply:
			return object, api.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("kubectl"))
		case stored == nil:
			return object, api.Create(ctx, object, client.FieldOwner("kubectl-create"))
		default:
			object.SetResourceVersion(stored.GetResourceVersion())
			return object, api.Update(ctx, object, client.FieldOwner("kubectl-replace"))
		}
	}
}

// applyOnClient sends the three-way patch that kubectl apply computes.
func applyOnClient(ctx context.Context, api client.Client, object, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	object.SetAnnotations(annotations)
	configuration, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	annotations[corev1.LastAppliedConfigAnnotation] = string(configuration)
	object.SetAnnotations(annotations)
	if stored == nil {
		return object, api.Create(ctx, object)
	}

	patch, err := threeWayPatch(object, stored)
	if err != nil {
		return nil, err
	}
	if string(patch) == "{}" {
		return stored.DeepCopy(), nil
	}
	return object, api.Patch(ctx, object, client.RawPatch(types.StrategicMergePatchType, patch))
}

func threeWayPatch(object, stored *unstructured.Unstructured) ([]byte, error) {
	typed, err := cluster.Client.Scheme().New(object.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	strategies, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	modified, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	current, err := stored.MarshalJSON()
	if err != nil {
		return nil, err
	}
	original := stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	return strategicpatch.CreateThreeWayMergePatch([]byte(original), modified, current, strategies, true)
}

// smallWrite changes one field of a workload to a number. A kind with no replicas is labelled instead of scaled.
func smallWrite(ctx context.Context, action action, number string) write {
	return func(_ string, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		object := stored.DeepCopy()
		hasReplicas := field(object.Object, "spec.replicas") != nil
		replicas := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %s}}`, number))
		switch {
		case action == scale && hasReplicas:
			if err := cluster.Client.SubResource("scale").Patch(ctx, stored.DeepCopy(), replicas, client.FieldOwner("kubectl-scale")); err != nil {
				return nil, err
			}
			return object, cluster.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
		case action == patchReplicas && hasReplicas:
			return object, cluster.Client.Patch(ctx, object, replicas, client.FieldOwner("kubectl-patch"))
		case action == updateLabel:
			add(object.Object, nested(number, "metadata", "labels", "seen"))
			return object, cluster.Client.Update(ctx, object, client.FieldOwner("controller"))
		case action == restart:
			path := slices.Concat(templatePath(object), []string{"metadata", "annotations", "kubectl.kubernetes.io/restartedAt"})
			return object, patchWith(ctx, object, nested(number, path...), "kubectl-rollout")
		default:
			return object, patchWith(ctx, object, nested(number, "metadata", "labels", "seen"), "kubectl-label")
		}
	}
}

func patchWith(ctx context.Context, object *unstructured.Unstructured, fields map[string]any, manager string) error {
	patch, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return cluster.Client.Patch(ctx, object, client.RawPatch(types.StrategicMergePatchType, patch), client.FieldOwner(manager))
}

// nested returns a map that has nothing but one value, at a path.
func nested(value string, path ...string) map[string]any {
	if len(path) == 1 {
		return map[string]any{path[0]: value}
	}
	return map[string]any{path[0]: nested(value, path[1:]...)}
}
