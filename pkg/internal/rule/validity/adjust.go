package validity

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Adjustment returns an edited object with what its edits entail, or that
// object itself if they entail nothing.
type Adjustment func(w *Write, edited *jsontree.Node) *jsontree.Node

// Adjustments do what a rule's author should not have to know. The API server's
// defaults and admission plugins run before any webhook, and again after one
// that changes the object. So most of these take out a value that was filled in
// for the object as it was sent, and let the API server fill in the right one.
var Adjustments = []Adjustment{
	inPod(dropOldPriority),
	inPod(dropOldOverhead),
	inPod(dropToken),
	inPod(refillPluginValues),
	inContainers(dropCopiedRequests),
	inContainers(orderVariables),
	dropServiceDefaults,
	dropReplacementPolicy,
}

// partAdjustment is an Adjustment of one part of an object. original is that part
// before the edits, or nil if they added it.
type partAdjustment func(w *Write, original, edited *jsontree.Node) *jsontree.Node

// inPod adjusts the spec of a Pod, or that of each template.
func inPod(adjust partAdjustment) Adjustment {
	return func(w *Write, edited *jsontree.Node) *jsontree.Node {
		pods := w.Kind.Pods(w.Version.Type, edited)
		originals := pods.In(w.Object)
		return pods.Edit(edited, func(i int, pod *jsontree.Node) *jsontree.Node {
			original, spec := originals[i].Get("spec"), pod.Get("spec")
			if spec == nil || spec == original {
				return pod
			}
			return pod.With(jsontree.Member{Key: "spec", Value: adjust(w, original, spec)})
		})
	}
}

// inContainers adjusts each container of a list that has changed.
func inContainers(adjust partAdjustment) Adjustment {
	return inPod(func(w *Write, original, spec *jsontree.Node) *jsontree.Node {
		for _, key := range kubeschema.ContainerLists {
			list := spec.Get(key)
			if list == original.Get(key) {
				continue
			}
			containers := slices.Clone(list.Items())
			for i, origin := range jsontree.Origins(original.Get(key), list) {
				containers[i] = adjust(w, origin, containers[i])
			}
			spec = spec.With(jsontree.Member{Key: key, Value: list.WithItems(containers)})
		}
		return spec
	})
}

// dropUnedited removes those of the given fields that no rule has edited.
func dropUnedited(original, edited *jsontree.Node, keys ...string) *jsontree.Node {
	for _, key := range keys {
		if jsontree.Equal(original.Get(key), edited.Get(key)) {
			edited = edited.With(jsontree.Member{Key: key})
		}
	}
	return edited
}

// dropOldPriority removes the priority that the Priority plugin filled in, once a rule has
// changed the class. The plugin refuses a Pod whose priority is not that of its class.
func dropOldPriority(_ *Write, original, spec *jsontree.Node) *jsontree.Node {
	if original.Get("priorityClassName").Text() == spec.Get("priorityClassName").Text() {
		return spec
	}
	return dropUnedited(original, spec, "priority", "preemptionPolicy")
}

// dropOldOverhead does the same for the overhead that the RuntimeClass plugin filled in.
func dropOldOverhead(_ *Write, original, spec *jsontree.Node) *jsontree.Node {
	if original.Get("runtimeClassName").Text() == spec.Get("runtimeClassName").Text() {
		return spec
	}
	return dropUnedited(original, spec, "overhead")
}

// refillPluginValues puts back a new Pod's priority, overhead or service account if a rule
// removes it, as the admission plugins would. It cannot be left to them: the webhook is called
// again after they have run, the rule would remove the value again, and the Pod would
// be refused or stored without it.
func refillPluginValues(w *Write, original, spec *jsontree.Node) *jsontree.Node {
	if w.Kind.GroupKind != kubeschema.PodKind || w.OldObject != nil {
		return spec
	}
	if spec.Get("priorityClassName").Text() == original.Get("priorityClassName").Text() {
		for _, key := range []string{"priority", "preemptionPolicy"} {
			spec = spec.With(jsontree.Member{Key: key, Value: cmp.Or(spec.Get(key), original.Get(key))})
		}
	}
	class := spec.Get("runtimeClassName").Text()
	keepsClass := class != "" && class == original.Get("runtimeClassName").Text()
	losesOverhead := original.Get("overhead") != nil && len(spec.Get("overhead").Members()) == 0
	if keepsClass && losesOverhead {
		spec = spec.With(jsontree.Member{Key: "overhead", Value: original.Get("overhead")})
	}
	hasAccount := func(spec *jsontree.Node) bool {
		return spec.Get("serviceAccountName").Text() != "" || spec.Get("serviceAccount").Text() != ""
	}
	if hasAccount(original) && !hasAccount(spec) {
		account := jsontree.NewString("default")
		spec = spec.With(
			jsontree.Member{Key: "serviceAccountName", Value: account},
			jsontree.Member{Key: "serviceAccount", Value: account},
		)
	}
	return spec
}

// dropToken removes a Pod's token volume and its mounts when a rule turns automounting
// off. The ServiceAccount plugin has added them by then, and never takes them out.
func dropToken(w *Write, original, spec *jsontree.Node) *jsontree.Node {
	const key = "automountServiceAccountToken"
	turnedOff := spec.Get(key).Text() == "false" && original.Get(key).Text() != "false"
	if w.Kind.GroupKind != kubeschema.PodKind || !turnedOff {
		return spec
	}
	volumes := original.Get("volumes").Items()
	token := slices.IndexFunc(volumes, kubeschema.IsTokenVolume)
	if token < 0 {
		return spec
	}
	name := volumes[token].Get("name")
	for _, key := range []string{kubeschema.AppContainers, kubeschema.InitContainers} {
		var containers []*jsontree.Node
		for _, container := range spec.Get(key).Items() {
			containers = append(containers, withoutItemsNamed(container, "volumeMounts", name))
		}
		spec = spec.With(jsontree.Member{Key: key, Value: spec.Get(key).WithItems(containers)})
	}
	return withoutItemsNamed(spec, "volumes", name)
}

// withoutItemsNamed removes the items that have a name from the list at a key of parent.
func withoutItemsNamed(parent *jsontree.Node, key string, name *jsontree.Node) *jsontree.Node {
	list := parent.Get(key)
	kept := slices.DeleteFunc(slices.Clone(list.Items()), func(item *jsontree.Node) bool {
		return jsontree.Equal(item.Get("name"), name)
	})
	return parent.With(jsontree.Member{Key: key, Value: list.WithItems(kept)})
}

// dropCopiedRequests lets a rule lower a Pod's limit. The API server copies a
// limit to a request that is missing, and that copy would be above the new limit.
func dropCopiedRequests(w *Write, original, container *jsontree.Node) *jsontree.Node {
	oldLimits := original.Get("resources", "limits")
	limits := container.Get("resources", "limits")
	if w.Kind.GroupKind != kubeschema.PodKind || limits == oldLimits {
		return container
	}
	for _, limit := range limits.Members() {
		path := []string{"resources", "requests", limit.Key}
		request := container.Get(path...)
		isUnedited := request != nil && request == original.Get(path...)
		wasCopied := isUnedited && jsontree.Equal(request, oldLimits.Get(limit.Key))
		if !wasCopied {
			continue
		}
		requested, _ := kubeschema.ParseQuantity(request)
		allowed, _ := kubeschema.ParseQuantity(limit.Value)
		comparison := requested.Cmp(allowed)
		mustEqualLimit := !canOvercommit(limit.Key)
		if comparison > 0 || (comparison < 0 && mustEqualLimit) {
			container = container.Put(path, nil)
		}
	}
	return container
}

// dropServiceDefaults removes a default that the API server filled in for a Service's
// type, such as externalTrafficPolicy, once a rule has made it a type that cannot have it.
func dropServiceDefaults(w *Write, edited *jsontree.Node) *jsontree.Node {
	if w.Kind.GroupKind != (kubeschema.GroupKind{Kind: "Service"}) {
		return edited
	}
	original := w.Object.Get("spec")
	spec := edited.Get("spec")
	for _, field := range typeDependentFields {
		serverDefault := w.Version.Type.Child("spec").Fields[field.key].Default
		hasDefault := serverDefault != nil && jsontree.Equal(spec.Get(field.key), serverDefault)
		if hasDefault && field.allowed(original) && !field.allowed(spec) {
			spec = dropUnedited(original, spec, field.key)
		}
	}
	return edited.With(jsontree.Member{Key: "spec", Value: spec})
}

// dropReplacementPolicy removes a Job's default podReplacementPolicy when a rule adds a
// podFailurePolicy. The API server refuses the two together.
func dropReplacementPolicy(w *Write, edited *jsontree.Node) *jsontree.Node {
	if w.Kind.GroupKind != kubeschema.JobKind {
		return edited
	}
	original := w.Object.Get("spec")
	spec := edited.Get("spec")
	gainsPolicy := original.Get("podFailurePolicy") == nil && spec.Get("podFailurePolicy") != nil
	if !gainsPolicy || spec.Get("podReplacementPolicy").Text() != string(batchv1.TerminatingOrFailed) {
		return edited
	}
	return edited.With(jsontree.Member{Key: "spec", Value: dropUnedited(original, spec, "podReplacementPolicy")})
}
