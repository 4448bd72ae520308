package validity

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// volumes is the concern of volumes and their sources, but for those that project files.
func volumes() concern {
	needs := func(keys ...string) constraints { return constraints{required: keys} }
	octet := between(0, 255)
	driverName := nameFormat(func(name string) []string { return validation.IsDNS1123Subdomain(strings.ToLower(name)) }, "a domain name")
	return concern{
		podSpecModel:                     {checks: []check{distinct("volumes", "name")}},
		reflect.TypeFor[corev1.Volume](): {required: fields{"name"}, formats: formats{"name": dnsLabel}},

		reflect.TypeFor[corev1.EmptyDirVolumeSource]():              {formats: formats{"sizeLimit": notNegativeQuantity}},
		reflect.TypeFor[corev1.HostPathVolumeSource]():              {required: fields{"path"}, formats: formats{"path": noBacksteps}},
		reflect.TypeFor[corev1.PersistentVolumeClaimVolumeSource](): needs("claimName"),
		reflect.TypeFor[corev1.EphemeralVolumeSource]():             needs("volumeClaimTemplate"),
		reflect.TypeFor[corev1.CSIVolumeSource]():                   {required: fields{"driver"}, formats: formats{"driver": driverName}},
		reflect.TypeFor[corev1.NFSVolumeSource]():                   {required: fields{"server", "path"}, formats: formats{"path": absolutePath}},
		reflect.TypeFor[corev1.ImageVolumeSource]():                 {checks: []check{{run: imageVolumeHasAReference}}},

		reflect.TypeFor[corev1.AWSElasticBlockStoreVolumeSource](): {required: fields{"volumeID"}, formats: formats{"partition": octet}},
		reflect.TypeFor[corev1.AzureDiskVolumeSource]():            needs("diskName", "diskURI"),
		reflect.TypeFor[corev1.AzureFileVolumeSource]():            needs("secretName", "shareName"),
		reflect.TypeFor[corev1.CephFSVolumeSource]():               needs("monitors"),
		reflect.TypeFor[corev1.CinderVolumeSource]():               needs("volumeID"),
		reflect.TypeFor[corev1.FCVolumeSource]():                   {formats: formats{"lun": octet}, checks: []check{needsOneOf("targetWWNs", "wwids")}},
		reflect.TypeFor[corev1.FlexVolumeSource]():                 needs("driver"),
		reflect.TypeFor[corev1.FlockerVolumeSource]():              {checks: []check{needsAField}},
		reflect.TypeFor[corev1.GCEPersistentDiskVolumeSource]():    {required: fields{"pdName"}, formats: formats{"partition": octet}},
		reflect.TypeFor[corev1.GitRepoVolumeSource]():              {required: fields{"repository"}, formats: formats{"directory": relativePath}},
		reflect.TypeFor[corev1.GlusterfsVolumeSource]():            needs("endpoints", "path"),
		reflect.TypeFor[corev1.ISCSIVolumeSource]():                {required: fields{"targetPortal", "iqn"}, formats: formats{"lun": octet}},
		reflect.TypeFor[corev1.PhotonPersistentDiskVolumeSource](): needs("pdID"),
		reflect.TypeFor[corev1.PortworxVolumeSource]():             needs("volumeID"),
		reflect.TypeFor[corev1.QuobyteVolumeSource]():              needs("registry", "volume"),
		reflect.TypeFor[corev1.RBDVolumeSource]():                  needs("monitors", "image"),
		reflect.TypeFor[corev1.ScaleIOVolumeSource]():              needs("gateway", "system", "volumeName"),
		reflect.TypeFor[corev1.StorageOSVolumeSource]():            {required: fields{"volumeName"}, formats: formats{"volumeName": dnsLabel, "volumeNamespace": dnsLabel}},
		reflect.TypeFor[corev1.VsphereVirtualDiskVolumeSource]():   needs("volumePath"),
	}
}

func imageVolumeHasAReference(source *value) {
	if reference := source.get("reference"); reference.blank() {
		// The API server accepts that in a template, and then refuses the Pods.
		reference.cannotWork(isRequired, source)
	}
}
