//go:build !unit

package oracle_test

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// spelling is one of the two places in which an object can state a setting.
type spelling struct {
	// key is the last of its path.
	key   string
	value *jsontree.Node
}

// respells reports whether edited changes one spelling of a setting whose other
// spelling is in the engine's result, or is one that the rules write or remove.
func (t *trial) respells(edited *jsontree.Node) bool {
	kept := spellings(t.write.kind, t.kept)
	// Rules that have no result write nothing.
	result, _ := unchecked(t.write.kind, t.sent, t.rules)
	written := spellings(t.write.kind, result)
	for setting, both := range spellings(t.write.kind, edited) {
		for i, this := range both {
			other := both[1-i]
			changed := !jsontree.Equal(this.value, kept[setting][i].value)
			hasOther := kept[setting][1-i].value != nil || written[setting][1-i].value != nil
			if changed && (hasOther || t.removes(other.key)) {
				t.harms = append(t.harms, harmOtherSpelling)
				return true
			}
		}
	}
	return false
}

func (t *trial) removes(key string) bool {
	return slices.ContainsFunc(t.rules, func(m mutation) bool { return m.removes(key) })
}

func (m mutation) removes(key string) bool {
	return slices.ContainsFunc(m.steps, func(s step) bool { return len(s.remove) > 0 && s.remove[len(s.remove)-1].Key == key })
}

// removesOtherSpelling reports whether a rule removes a Secret's key under stringData,
// which takes it from data too. The unchecked result still has it there.
func (t *trial) removesOtherSpelling(m mutation) bool {
	return slices.ContainsFunc(m.steps, func(s step) bool {
		return len(s.remove) == 2 && s.remove[0].Key == "stringData" && t.sent.Get("data", s.remove[1].Key) != nil
	})
}

// spellings returns both places, whether or not there is a value, of each setting that the object could state twice.
func spellings(k *kind, object *jsontree.Node) map[string][2]spelling {
	at := func(holder *jsontree.Node, keys ...string) spelling {
		return spelling{keys[len(keys)-1], holder.Get(keys...)}
	}
	annotation := func(holder *jsontree.Node, key string) spelling { return at(holder, "metadata", "annotations", key) }

	found := map[string][2]spelling{}
	switch k.Kind.Kind {
	case "Secret":
		for _, member := range object.Get("data").With(object.Get("stringData").Members()...).Members() {
			found["key "+member.Key] = [2]spelling{at(object, "data", member.Key), at(object, "stringData", member.Key)}
		}
	case "Ingress":
		found["class"] = [2]spelling{at(object, "spec", "ingressClassName"), annotation(object, "kubernetes.io/ingress.class")}
	case "PersistentVolumeClaim":
		found["class"] = [2]spelling{at(object, "spec", "storageClassName"), annotation(object, "volume.beta.kubernetes.io/storage-class")}
	case "Service":
		found["ranges"] = [2]spelling{
			at(object, "spec", "loadBalancerSourceRanges"), annotation(object, "service.beta.kubernetes.io/load-balancer-source-ranges"),
		}
	}
	pod := k.Pod(object)
	found["account"] = [2]spelling{at(pod, "spec", "serviceAccountName"), at(pod, "spec", "serviceAccount")}
	found["seccomp"] = [2]spelling{at(pod, "spec", "securityContext", "seccompProfile"), annotation(pod, "seccomp.security.alpha.kubernetes.io/pod")}
	for _, container := range containersOf(pod) {
		name := container.Get("name").Text()
		found["seccomp of "+name] = [2]spelling{
			at(container, "securityContext", "seccompProfile"), annotation(pod, "container.seccomp.security.alpha.kubernetes.io/"+name),
		}
		found["AppArmor of "+name] = [2]spelling{
			at(container, "securityContext", "appArmorProfile"), annotation(pod, "container.apparmor.security.beta.kubernetes.io/"+name),
		}
	}
	return found
}
