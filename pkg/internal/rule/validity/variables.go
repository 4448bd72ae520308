package validity

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

var (
	variableName       = nameFormat(validation.IsRelaxedEnvVarName, `printable ASCII characters other than "="`)
	strictVariableName = nameFormat(validation.IsEnvVarName, `letters, digits, "_", "-" or ".", and no digit first`)
)

func variables() concern {
	keySelector := constraints{required: fields{"name", "key"}, formats: formats{"name": dnsSubdomain, "key": dataKey}}
	source := constraints{required: fields{"name"}, formats: formats{"name": asPrefix(dnsSubdomain)}}
	return concern{
		reflect.TypeFor[corev1.EnvVar]():               {required: fields{"name"}, formats: formats{"name": variableName}},
		reflect.TypeFor[corev1.EnvVarSource]():         {checks: []check{needsAField, {run: variableCanReadField}}},
		reflect.TypeFor[corev1.ConfigMapKeySelector](): keySelector,
		reflect.TypeFor[corev1.SecretKeySelector]():    keySelector,
		reflect.TypeFor[corev1.EnvFromSource](): {
			formats: formats{"prefix": variableName},
			checks:  []check{needsOneOf("configMapRef", "secretRef")},
		},
		reflect.TypeFor[corev1.ConfigMapEnvSource](): source,
		reflect.TypeFor[corev1.SecretEnvSource]():    source,
		reflect.TypeFor[corev1.ObjectFieldSelector](): {
			required: fields{"fieldPath"},
			formats:  formats{"apiVersion": oneOf("v1")},
		},
		reflect.TypeFor[corev1.ResourceFieldSelector](): {
			required: fields{"resource"},
			formats:  formats{"resource": exposedResource},
			checks:   []check{{run: divisorSuitsResource}},
		},
		reflect.TypeFor[corev1.Container](): {checks: []check{
			{olderClustersWantPlainNames, fields{"env", "envFrom"}},
			{referencesLookBack, fields{"env"}},
		}},
	}
}

func olderClustersWantPlainNames(container *value) {
	if container.report.minor >= 32 {
		return
	}
	names := each(container.get("env").items(), "name")
	prefixes := each(container.get("envFrom").items(), "prefix")
	for _, name := range slices.Concat(names, prefixes) {
		name.conform(strictVariableName, name.node)
	}
}

var variableField = podField(
	"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.host", "spec.serviceAccountName",
	"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
)

func variableCanReadField(source *value) {
	path := source.get("fieldRef", "fieldPath")
	path.conform(variableField, path.node)
}

var subscript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)
})

// podField is the format of a field that the downward API exposes: one of these, or one label or annotation.
func podField(paths ...string) format {
	return func(scalar *jsontree.Node) string {
		parts := subscript().FindStringSubmatch(scalar.Text())
		switch {
		case parts == nil:
			return oneOf(paths...)(scalar)
		case parts[1] == "annotations":
			return qualifiedName(jsontree.NewString(strings.ToLower(parts[2])))
		default:
			return qualifiedName(jsontree.NewString(parts[2]))
		}
	}
}

func exposedResource(scalar *jsontree.Node) string {
	side, name, _ := strings.Cut(scalar.Text(), ".")
	if (side == "limits" || side == "requests") && isHugePages(name) {
		return ""
	}
	exposed := oneOf(
		"limits.cpu", "limits.memory", "limits.ephemeral-storage",
		"requests.cpu", "requests.memory", "requests.ephemeral-storage",
	)
	return exposed(scalar)
}

func divisorSuitsResource(selector *value) {
	divisor := selector.get("divisor")
	name := selector.get("resource")
	allowed := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if strings.HasSuffix(name.text(), ".cpu") {
		allowed = []string{"1m", "1"}
	}
	if quantity, _ := kubeschema.ParseQuantity(divisor.node); !quantity.IsZero() && !slices.Contains(allowed, quantity.String()) {
		divisor.refuse("must be one of "+strings.Join(allowed, ", "), name)
	}
}
