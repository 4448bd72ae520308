package validity

import (
	"net"
	"reflect"
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// drivers is the concern of the volume sources that each serve one storage system.
func drivers() concern {
	octet := between(0, 255)
	return concern{
		reflect.TypeFor[corev1.AWSElasticBlockStoreVolumeSource](): {
			required: fields{"volumeID"},
			formats:  formats{"partition": octet},
		},
		reflect.TypeFor[corev1.AzureFileVolumeSource](): needs("secretName", "shareName"),
		reflect.TypeFor[corev1.CephFSVolumeSource]():    needs("monitors"),
		reflect.TypeFor[corev1.GCEPersistentDiskVolumeSource](): {
			required: fields{"pdName"},
			formats:  formats{"partition": octet},
		},
		reflect.TypeFor[corev1.GitRepoVolumeSource](): {
			required: fields{"repository"},
			formats:  formats{"directory": relativePath},
		},
		reflect.TypeFor[corev1.GlusterfsVolumeSource]():            needs("endpoints", "path"),
		reflect.TypeFor[corev1.PhotonPersistentDiskVolumeSource](): needs("pdID"),
		reflect.TypeFor[corev1.PortworxVolumeSource]():             needs("volumeID"),
		reflect.TypeFor[corev1.RBDVolumeSource]():                  needs("monitors", "image"),
		reflect.TypeFor[corev1.ScaleIOVolumeSource]():              needs("gateway", "system", "volumeName"),
		reflect.TypeFor[corev1.VsphereVirtualDiskVolumeSource]():   needs("volumePath"),

		reflect.TypeFor[corev1.AzureDiskVolumeSource](): {
			required: fields{"diskName", "diskURI"},
			checks:   []check{{run: diskURISuitsItsKind}},
		},
		reflect.TypeFor[corev1.CinderVolumeSource](): {
			required: fields{"volumeID"},
			checks:   []check{namesItsSecret("secretRef", nil)},
		},
		reflect.TypeFor[corev1.FlexVolumeSource](): {required: fields{"driver"}, keyFormats: formats{"options": flexOption}},
		reflect.TypeFor[corev1.FCVolumeSource](): {
			checks: []check{needsExactlyOneOf("targetWWNs", "wwids"), {run: fibreChannelTargetsHaveALUN}},
		},
		reflect.TypeFor[corev1.FlockerVolumeSource](): {
			formats: formats{"datasetName": datasetName},
			checks:  []check{needsExactlyOneOf("datasetName", "datasetUUID")},
		},
		reflect.TypeFor[corev1.ISCSIVolumeSource](): {
			required: fields{"targetPortal", "iqn"},
			formats:  formats{"lun": octet, "iqn": iscsiName, "initiatorName": iscsiName},
			checks:   []check{{run: chapHasASecret}},
		},
		reflect.TypeFor[corev1.QuobyteVolumeSource](): {
			required: fields{"registry", "volume"},
			formats:  formats{"registry": hostsAndPorts, "tenant": atMost(64)},
		},
		reflect.TypeFor[corev1.StorageOSVolumeSource](): {
			required: fields{"volumeName"},
			formats:  formats{"volumeName": dnsLabel, "volumeNamespace": dnsLabel},
			checks:   []check{namesItsSecret("secretRef", nil)},
		},
	}
}

// namesItsSecret is the check of a source whose reference to a Secret may be absent,
// but not empty. valid is the format of the name, or nil if any name will do.
func namesItsSecret(key string, valid format) check {
	return check{reads: fields{key}, run: func(source *value) {
		if reference := source.get(key); reference.present() {
			name := reference.get("name")
			name.require(isRequired, reference)
			name.conform(valid, name.node)
		}
	}}
}

func diskURISuitsItsKind(disk *value) {
	uri := disk.get("diskURI")
	kind := disk.get("kind")
	prefix := "https://"
	if kind.is(string(corev1.AzureManagedDisk)) {
		prefix = "/subscriptions/"
	}
	if !strings.HasPrefix(uri.text(), prefix) {
		uri.forbid("must start with "+prefix+" for this kind of disk", kind)
	}
}

func flexOption(scalar *jsontree.Node) string {
	domain, _, _ := strings.Cut(strings.ToLower(scalar.Text()), "/")
	if strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io") {
		return "the domains kubernetes.io and k8s.io are reserved"
	}
	return ""
}

func fibreChannelTargetsHaveALUN(source *value) {
	targets := source.get("targetWWNs")
	lun := source.get("lun")
	if targets.present() {
		lun.require("is required with targetWWNs", targets)
		lun.conform(between(0, 255), lun.node)
	}
}

func datasetName(scalar *jsontree.Node) string {
	if strings.Contains(scalar.Text(), "/") {
		return `cannot have "/" in it`
	}
	return ""
}

var iscsiNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(iqn\.\d{4}-\d{2}\.[[:alnum:].-]+:[^,;*&$|\s]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})$`)
})

func iscsiName(scalar *jsontree.Node) string {
	if !iscsiNamePattern().MatchString(scalar.Text()) {
		return kubeschema.Describe(scalar) + " is not an iSCSI name such as iqn.2001-04.com.example:disk"
	}
	return ""
}

func chapHasASecret(source *value) {
	for _, key := range []string{"chapAuthDiscovery", "chapAuthSession"} {
		if chap := source.get(key); chap.isTrue() {
			source.get("secretRef").require("is required with "+key, chap)
		}
	}
}

func hostsAndPorts(scalar *jsontree.Node) string {
	for address := range strings.SplitSeq(scalar.Text(), ",") {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return "want HOST:PORT, or several with commas between them"
		}
	}
	return ""
}
