package validity

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
)

func claims() concern {
	return concern{
		reflect.TypeFor[corev1.PersistentVolumeClaim](): {required: fields{"spec"}},
		reflect.TypeFor[corev1.PersistentVolumeClaimTemplate](): {
			required: fields{"spec"},
			checks:   []check{{run: ephemeralClaimsHaveNoName}},
		},
		reflect.TypeFor[corev1.PersistentVolumeClaimSpec](): {
			required: fields{"accessModes"},
			formats:  formats{"storageClassName": orEmpty(dnsSubdomain), "volumeAttributesClassName": orEmpty(dnsSubdomain)},
			checks:   []check{{run: claimAsksForStorage}, {run: onePodIsTheOnlyMode}, {run: dataSourcesAgree}},
		},
		reflect.TypeFor[corev1.TypedObjectReference](): {
			required: fields{"kind", "name"},
			formats:  formats{"apiGroup": orEmpty(dnsSubdomain)},
		},
	}
}

func ephemeralClaimsHaveNoName(template *value) {
	for _, field := range template.get("metadata").entries() {
		if field.key != "labels" && field.key != "annotations" {
			field.forbid("an ephemeral volume's claim can have only labels and annotations")
		}
	}
}

func claimAsksForStorage(spec *value) {
	storage := spec.get("resources", "requests", "storage")
	storage.require(isRequired, spec)
	if storage.quantity().Sign() <= 0 {
		storage.forbid("must be more than 0")
	}
}

func onePodIsTheOnlyMode(spec *value) {
	modes := spec.get("accessModes")
	if named := byText(modes.items()); len(named) > 1 && named[string(corev1.ReadWriteOncePod)] != nil {
		modes.refuse("cannot have ReadWriteOncePod beside another mode")
	}
}

func dataSourcesAgree(spec *value) {
	source := spec.get("dataSource")
	reference := spec.get("dataSourceRef")
	for _, either := range []*value{source, reference} {
		if kind := either.get("kind"); either.get("apiGroup").blank() && !kind.is("PersistentVolumeClaim") {
			kind.forbid("must be PersistentVolumeClaim, unless there is an apiGroup", either)
		}
	}
	if !source.present() || !reference.present() {
		return
	}
	for _, key := range []string{"apiGroup", "kind", "name"} {
		if !source.get(key).is(reference.get(key).text()) {
			source.refuse("must equal dataSourceRef", reference)
			return
		}
	}
}
