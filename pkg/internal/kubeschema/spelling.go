package kubeschema

import (
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Spelling is one setting that an object can state in two places, as a pod can
// name its service account in serviceAccountName or in serviceAccount.
type Spelling struct {
	// Field is the usual place, and Other the older or the more convenient one.
	Field, Other fieldpath.Path
	// Winner is the one that counts if they disagree.
	Winner Winner
	// Folded is set if the API server folds Other into Field before admission,
	// so that an object which has only Field may have been written with Other.
	Folded bool

	// respell returns the text of Other that means what a value of Field does.
	respell func(field *jsontree.Node) string
}

// Winner says which of two spellings counts.
type Winner uint8

// The winners.
const (
	// NeitherWins means that the API server refuses an object in which they disagree.
	NeitherWins Winner = iota
	FieldWins
	OtherWins
)

// Agree reports whether the values of the two spellings mean the same.
func (s Spelling) Agree(field, other *jsontree.Node) bool {
	text := other.Text()
	// A seccomp annotation has two names for the runtime's default profile.
	if text == corev1.DeprecatedSeccompProfileDockerDefault && s.Winner == NeitherWins {
		text = corev1.SeccompProfileRuntimeDefault
	}
	return s.respell(field) == text
}

// annotatedField is a field of an object's spec that an annotation stated first.
type annotatedField struct {
	field, annotation string
	winner            Winner
}

var (
	storageClass = annotatedField{"storageClassName", corev1.BetaStorageClassAnnotation, OtherWins}

	annotatedFields = map[GroupKind][]annotatedField{
		{Group: "networking.k8s.io", Kind: "Ingress"}: {{"ingressClassName", networkingv1beta1.AnnotationIngressClass, NeitherWins}},

		{Kind: "Service"}:               {{"loadBalancerSourceRanges", corev1.AnnotationLoadBalancerSourceRangesKey, FieldWins}},
		{Kind: "PersistentVolume"}:      {storageClass, {"mountOptions", corev1.MountOptionAnnotation, OtherWins}},
		{Kind: "PersistentVolumeClaim"}: {storageClass},
	}

	// knativeSpellings maps the older names of Knative's scale annotations to the present ones.
	knativeSpellings = map[string]string{
		knativeAutoscaling + "minScale":     KnativeMinScale,
		knativeAutoscaling + "maxScale":     KnativeMaxScale,
		knativeAutoscaling + "initialScale": knativeAutoscaling + "initial-scale",
	}
)

// Successor returns the key that took the place of an older one in some kind, or "".
func Successor(key string) string {
	for _, fields := range annotatedFields {
		if i := slices.IndexFunc(fields, func(f annotatedField) bool { return f.annotation == key }); i >= 0 {
			return fields[i].field
		}
	}
	if places := profileFields(key); places != nil {
		// The places differ only in which list of containers they are in.
		path := places[0]
		return path[len(path)-1].Key
	}
	if key == "serviceAccount" {
		return "serviceAccountName"
	}
	return knativeSpellings[key]
}

// IsSpelling reports whether a map key leads to a spelling in some kind. For a step
// that has no such key, the caller need not search the object with Spellings.
func IsSpelling(key string) bool {
	for _, fields := range annotatedFields {
		if slices.ContainsFunc(fields, func(f annotatedField) bool { return f.field == key }) {
			return true
		}
	}
	fields := []string{"data", "stringData", "serviceAccountName", "seccompProfile", "appArmorProfile"}
	return slices.Contains(fields, key) || strings.HasPrefix(key, knativeAutoscaling) || Successor(key) != ""
}

// Spellings returns the settings for which the object has the Other spelling
// or, if that is Folded, either one. t is the type of the object.
func (k *Kind) Spellings(t *Type, object *jsontree.Node) []Spelling {
	spellings := annotatedSpellings(nil, object, annotatedFields[k.GroupKind]...)
	switch k.GroupKind {
	case SecretKind:
		spellings = secretSpellings(object)
	case statefulSet:
		for _, claim := range object.Get("spec", "volumeClaimTemplates").Items() {
			name := claim.Get("metadata", "name").Text()
			at := fieldpath.Of("spec", "volumeClaimTemplates").Join(itemNamed(name, "metadata", "name"))
			spellings = append(spellings, annotatedSpellings(at, claim, storageClass)...)
		}
	}
	pods := k.Pods(t, object)
	nodes := pods.Nodes()
	for i, place := range pods.Places() {
		spellings = append(spellings, podSpellings(place.Path, nodes[i])...)
	}
	return spellings
}

func annotatedSpellings(at fieldpath.Path, object *jsontree.Node, fields ...annotatedField) []Spelling {
	var spellings []Spelling
	for _, f := range fields {
		if object.Get("metadata", "annotations", f.annotation) != nil {
			spellings = append(spellings, Spelling{
				Field:  at.Join(fieldpath.Of("spec", f.field)...),
				Other:  at.Join(fieldpath.Of("metadata", "annotations", f.annotation)...),
				Winner: f.winner, respell: plainText,
			})
		}
	}
	return spellings
}

func secretSpellings(secret *jsontree.Node) []Spelling {
	var spellings []Spelling
	entries := secret.Get("data").With(secret.Get("stringData").Members()...)
	for _, m := range entries.Members() {
		spellings = append(spellings, Spelling{
			Field: fieldpath.Of("data", m.Key), Other: fieldpath.Of("stringData", m.Key),
			Winner: OtherWins, Folded: true, respell: DecodeBytes,
		})
	}
	return spellings
}

func podSpellings(podPath fieldpath.Path, pod *jsontree.Node) []Spelling {
	at := func(keys ...string) fieldpath.Path { return podPath.Join(fieldpath.Of(keys...)...) }
	var spellings []Spelling
	if pod.Get("spec", "serviceAccountName") != nil || pod.Get("spec", "serviceAccount") != nil {
		spellings = append(spellings, Spelling{
			Field: at("spec", "serviceAccountName"), Other: at("spec", "serviceAccount"),
			Winner: FieldWins, Folded: true, respell: plainText,
		})
	}
	for _, annotation := range pod.Get("metadata", "annotations").Members() {
		key := annotation.Key
		if present, isOlder := knativeSpellings[key]; isOlder {
			spellings = append(spellings, Spelling{
				Field: at("metadata", "annotations", present), Other: at("metadata", "annotations", key),
				Winner: FieldWins, respell: plainText,
			})
		}
		for _, field := range profileFields(key) {
			spellings = append(spellings, Spelling{
				Field: at().Join(field...), Other: at("metadata", "annotations", key),
				Winner: NeitherWins, respell: ProfileText,
			})
		}
	}
	return spellings
}

// profileFields returns the places in a pod that can have the seccomp or
// AppArmor profile which an annotation names.
func profileFields(annotation string) []fieldpath.Path {
	if annotation == corev1.SeccompPodAnnotationKey {
		return []fieldpath.Path{fieldpath.Of("spec", "securityContext", "seccompProfile")}
	}
	if container, ok := strings.CutPrefix(annotation, corev1.SeccompContainerAnnotationKeyPrefix); ok {
		return inContainer(container, "securityContext", "seccompProfile")
	}
	if container, ok := strings.CutPrefix(annotation, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix); ok {
		return inContainer(container, "securityContext", "appArmorProfile")
	}
	return nil
}

func inContainer(name string, keys ...string) []fieldpath.Path {
	var paths []fieldpath.Path
	for _, list := range []string{AppContainers, InitContainers} {
		paths = append(paths, fieldpath.Of("spec", list).Join(itemNamed(name, "name")).Join(fieldpath.Of(keys...)...))
	}
	return paths
}

func itemNamed(name string, field ...string) fieldpath.Segment {
	return fieldpath.Segment{Tests: []fieldpath.Test{{Field: field, Value: name}}}
}

// plainText returns a value as an annotation would state it: a scalar as its text,
// and a list as its items with commas between them.
func plainText(value *jsontree.Node) string {
	var texts []string
	for _, item := range value.Items() {
		texts = append(texts, item.Text())
	}
	return value.Text() + strings.Join(texts, ",")
}

// ProfileText returns a seccomp or AppArmor profile as its annotation would state it.
func ProfileText(profile *jsontree.Node) string {
	switch corev1.SeccompProfileType(profile.Get("type").Text()) {
	case corev1.SeccompProfileTypeRuntimeDefault:
		return corev1.SeccompProfileRuntimeDefault
	case corev1.SeccompProfileTypeLocalhost:
		return corev1.SeccompLocalhostProfileNamePrefix + profile.Get("localhostProfile").Text()
	default:
		return corev1.SeccompProfileNameUnconfined
	}
}

// DecodeBytes returns the contents of a base64 value, such as one of a Secret's data.
func DecodeBytes(value *jsontree.Node) string {
	// The value is valid base64: the API server has checked what it sends us, and
	// what a rule writes is checked against the field's type.
	contents, _ := base64.StdEncoding.DecodeString(value.Text())
	return string(contents)
}
