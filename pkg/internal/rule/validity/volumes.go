package validity

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// volumes is the concern of volumes, and of the sources that are not in projections or drivers.
func volumes() concern {
	driverName := nameFormat(func(name string) []string {
		return validation.IsDNS1123Subdomain(strings.ToLower(name))
	}, "a domain name")
	return concern{
		podSpecModel:                     {checks: []check{distinct("volumes", "name")}},
		reflect.TypeFor[corev1.Pod]():    {checks: []check{{run: ephemeralClaimsAreNotShared}}},
		reflect.TypeFor[corev1.Volume](): {required: fields{"name"}, formats: formats{"name": dnsLabel}},

		reflect.TypeFor[corev1.EmptyDirVolumeSource](): {formats: formats{"sizeLimit": notNegativeQuantity}},
		reflect.TypeFor[corev1.HostPathVolumeSource](): {
			required: fields{"path"},
			formats:  formats{"path": noBacksteps},
		},
		reflect.TypeFor[corev1.PersistentVolumeClaimVolumeSource](): needs("claimName"),
		reflect.TypeFor[corev1.EphemeralVolumeSource]():             needs("volumeClaimTemplate"),
		reflect.TypeFor[corev1.CSIVolumeSource](): {
			required: fields{"driver"},
			formats:  formats{"driver": allOf(driverName, atMost(63))},
			checks:   []check{namesItsSecret("nodePublishSecretRef", dnsSubdomain)},
		},
		reflect.TypeFor[corev1.NFSVolumeSource]():   {required: fields{"server", "path"}, formats: formats{"path": absolutePath}},
		reflect.TypeFor[corev1.ImageVolumeSource](): {checks: []check{{run: imageVolumeHasAReference}}},
	}
}

func imageVolumeHasAReference(source *value) {
	if reference := source.get("reference"); reference.blank() {
		// The API server accepts that in a template, and then refuses the Pods.
		reference.cannotWork(isRequired, source)
	}
}

// ephemeralClaimsAreNotShared checks a whole Pod and not its spec, since an ephemeral
// volume's claim is named after the Pod.
func ephemeralClaimsAreNotShared(pod *value) {
	name := pod.get("metadata", "name")
	volumes := pod.get("spec", "volumes")
	if name.node == name.original && volumes.node == volumes.original {
		return
	}
	claims := byText(each(volumes.items(), "persistentVolumeClaim", "claimName"))
	for _, volume := range volumes.items() {
		claim := claims[name.text()+"-"+volume.get("name").text()]
		if source := volume.get("ephemeral"); claim != nil && source.present() {
			claim.refuse("is the claim of an ephemeral volume", source, name)
		}
	}
}
