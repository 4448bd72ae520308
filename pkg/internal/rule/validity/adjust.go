package validity

import (
	"regexp"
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

// partAdjustment is an Adjustment of one part of an object.
type partAdjustment func(w *Write, sent, edited *jsontree.Node) *jsontree.Node

// inPod adjusts the spec of a Pod or a template.
func inPod(adjust partAdjustment) Adjustment {
	return func(w *Write, edited *jsontree.Node) *jsontree.Node {
		sent, spec := w.Kind.Pod(w.Object).Get("spec"), w.Kind.Pod(edited).Get("spec")
		if spec == nil || spec == sent {
			return edited
		}
		adjusted := adjust(w, sent, spec)
		if adjusted == spec {
			return edited
		}
		return edited.Put(slices.Concat(w.Kind.PodPath, []string{"spec"}), adjusted)
	}
}

// inContainers adjusts each container that has changed. A new one was sent as nil.
func inContainers(adjust partAdjustment) Adjustment {
	return inPod(func(w *Write, sent, spec *jsontree.Node) *jsontree.Node {
		for _, key := range []string{kubeschema.AppContainers, kubeschema.InitContainers} {
			list := spec.Get(key)
			if list == sent.Get(key) {
				continue
			}
			containers := slices.Clone(list.Items())
			for i, origin := range jsontree.Origins(sent.Get(key), list) {
				containers[i] = adjust(w, origin, containers[i])
			}
			spec = spec.With(jsontree.Member{Key: key, Value: list.WithItems(containers)})
		}
		return spec
	})
}

// dropUnedited removes the fields that are still as they were sent.
func dropUnedited(sent, edited *jsontree.Node, keys ...string) *jsontree.Node {
	for _, key := range keys {
		if jsontree.Equal(sent.Get(key), edited.Get(key)) {
			edited = edited.With(jsontree.Member{Key: key})
		}
	}
	return edited
}

// dropOldPriority is for the Priority plugin, which refuses a Pod whose priority is not that of its class.
func dropOldPriority(_ *Write, sent, spec *jsontree.Node) *jsontree.Node {
	if sent.Get("priorityClassName").Text() == spec.Get("priorityClassName").Text() {
		return spec
	}
	return dropUnedited(sent, spec, "priority", "preemptionPolicy")
}

// dropOldOverhead is for the RuntimeClass plugin, which does the same for the overhead.
func dropOldOverhead(_ *Write, sent, spec *jsontree.Node) *jsontree.Node {
	if sent.Get("runtimeClassName").Text() == spec.Get("runtimeClassName").Text() {
		return spec
	}
	return dropUnedited(sent, spec, "overhead")
}

// refillPluginValues does at once what the admission plugins would do about a value
// that a rule removes. The webhook is called again after they have run, would
// remove the value again, and would leave the Pod without it and refused.
func refillPluginValues(w *Write, sent, spec *jsontree.Node) *jsontree.Node {
	if w.Kind.GroupKind != kubeschema.PodKind || w.OldObject != nil {
		return spec
	}
	class := spec.Get("runtimeClassName").Text()
	if class != "" && class == sent.Get("runtimeClassName").Text() && len(spec.Get("overhead").Members()) == 0 && sent.Get("overhead") != nil {
		spec = spec.With(jsontree.Member{Key: "overhead", Value: sent.Get("overhead")})
	}
	hasAccount := func(spec *jsontree.Node) bool {
		return spec.Get("serviceAccountName").Text() != "" || spec.Get("serviceAccount").Text() != ""
	}
	if hasAccount(sent) && !hasAccount(spec) {
		account := jsontree.NewString("default")
		spec = spec.With(jsontree.Member{Key: "serviceAccountName", Value: account}, jsontree.Member{Key: "serviceAccount", Value: account})
	}
	return spec
}

// tokenVolume matches the name that the ServiceAccount plugin generates for its volume.
var tokenVolume = regexp.MustCompile(`^kube-api-access-[a-z0-9]{1,5}$`)

// dropToken is for the ServiceAccount plugin, which has mounted a token by the
// time that a rule turns automounting off, and never takes it out.
func dropToken(w *Write, sent, spec *jsontree.Node) *jsontree.Node {
	const key = "automountServiceAccountToken"
	turnedOff := spec.Get(key).Text() == "false" && sent.Get(key).Text() != "false"
	if w.Kind.GroupKind != kubeschema.PodKind || !turnedOff {
		return spec
	}
	volumes := sent.Get("volumes").Items()
	token := slices.IndexFunc(volumes, func(volume *jsontree.Node) bool {
		return tokenVolume.MatchString(volume.Get("name").Text()) && volume.Get("projected") != nil
	})
	if token < 0 {
		return spec
	}
	withoutToken := func(holder *jsontree.Node, key string) *jsontree.Node {
		list := holder.Get(key)
		kept := slices.DeleteFunc(slices.Clone(list.Items()), func(item *jsontree.Node) bool {
			return jsontree.Equal(item.Get("name"), volumes[token].Get("name"))
		})
		return holder.With(jsontree.Member{Key: key, Value: list.WithItems(kept)})
	}
	for _, key := range []string{kubeschema.AppContainers, kubeschema.InitContainers} {
		var containers []*jsontree.Node
		for _, container := range spec.Get(key).Items() {
			containers = append(containers, withoutToken(container, "volumeMounts"))
		}
		spec = spec.With(jsontree.Member{Key: key, Value: spec.Get(key).WithItems(containers)})
	}
	return withoutToken(spec, "volumes")
}

// dropCopiedRequests lets a rule lower a Pod's limit. The API server copies a
// limit to a request that is missing, and that copy would be above the new limit.
func dropCopiedRequests(w *Write, sent, container *jsontree.Node) *jsontree.Node {
	oldLimits, limits := sent.Get("resources", "limits"), container.Get("resources", "limits")
	if w.Kind.GroupKind != kubeschema.PodKind || limits == oldLimits {
		return container
	}
	for _, limit := range limits.Members() {
		path := []string{"resources", "requests", limit.Key}
		request := container.Get(path...)
		if request == nil || request != sent.Get(path...) || !jsontree.Equal(request, oldLimits.Get(limit.Key)) {
			continue
		}
		requested, _ := kubeschema.ParseQuantity(request)
		allowed, _ := kubeschema.ParseQuantity(limit.Value)
		if comparison := requested.Cmp(allowed); comparison > 0 || comparison < 0 && !canOvercommit(limit.Key) {
			container = container.Put(path, nil)
		}
	}
	return container
}

func dropServiceDefaults(w *Write, edited *jsontree.Node) *jsontree.Node {
	if w.Kind.GroupKind != (kubeschema.GroupKind{Kind: "Service"}) {
		return edited
	}
	sent, spec := w.Object.Get("spec"), edited.Get("spec")
	for _, field := range typeDependentFields {
		serverDefault := w.Version.Type.Child("spec").Fields[field.key].Default
		if serverDefault != nil && jsontree.Equal(spec.Get(field.key), serverDefault) && field.allowed(sent) && !field.allowed(spec) {
			spec = dropUnedited(sent, spec, field.key)
		}
	}
	return edited.With(jsontree.Member{Key: "spec", Value: spec})
}

// dropReplacementPolicy is for a Job's default policy, which a podFailurePolicy rules out.
func dropReplacementPolicy(w *Write, edited *jsontree.Node) *jsontree.Node {
	if w.Kind.GroupKind != kubeschema.JobKind {
		return edited
	}
	sent, spec := w.Object.Get("spec"), edited.Get("spec")
	gainsPolicy := sent.Get("podFailurePolicy") == nil && spec.Get("podFailurePolicy") != nil
	if !gainsPolicy || spec.Get("podReplacementPolicy").Text() != string(batchv1.TerminatingOrFailed) {
		return edited
	}
	return edited.With(jsontree.Member{Key: "spec", Value: dropUnedited(sent, spec, "podReplacementPolicy")})
}
