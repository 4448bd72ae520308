package validity

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// configData is the concern of ConfigMaps and Secrets. Its reasons name keys, and never quote a value.
func configData() concern {
	return concern{
		reflect.TypeFor[corev1.ConfigMap](): {
			keyFormats: formats{"data": dataKey, "binaryData": dataKey},
			checks:     []check{{configMapDataFits, fields{"data", "binaryData"}}},
		},
		reflect.TypeFor[corev1.Secret](): {
			keyFormats: formats{"data": dataKey, "stringData": dataKey},
			checks:     []check{{secretDataFits, fields{"data", "stringData"}}, {run: secretSuitsItsType}},
		},
	}
}

// contentsOf returns what an entry of a ConfigMap or a Secret stands for.
func contentsOf(entry *value) string {
	if entry.t.Go == reflect.TypeFor[[]byte]() {
		return kubeschema.DecodeBytes(entry.node)
	}
	return entry.text()
}

func dataFits(entries []*value) {
	size := func(entry *value) int64 { return int64(len(contentsOf(entry))) }
	for _, entry := range overflow(entries, corev1.MaxSecretSize, size) {
		entry.refuse(fmt.Sprintf("the data would be more than %d bytes in all", corev1.MaxSecretSize))
	}
}

func configMapDataFits(configMap *value) {
	entries := slices.Concat(configMap.get("data").entries(), configMap.get("binaryData").entries())
	for _, pair := range repeats(entries, func(entry *value) string { return entry.key }) {
		pair.second.refuse("the key is in both data and binaryData", pair.first)
	}
	dataFits(entries)
}

func secretDataFits(secret *value) {
	overridden := func(entry *value) bool { return secret.get("stringData", entry.key).present() }
	data := slices.DeleteFunc(secret.get("data").entries(), overridden)
	dataFits(append(data, secret.get("stringData").entries()...))
}

// secretEntry returns a key's entry in stringData, which wins, or else its entry in data.
func secretEntry(secret *value, key string) *value {
	if entry := secret.get("stringData", key); entry.present() {
		return entry
	}
	return secret.get("data", key)
}

func secretSuitsItsType(secret *value) {
	kind := secret.get("type")
	reason := "is required in a Secret of type " + kind.text()
	needJSON := func(key string) {
		var config map[string]any
		entry := secretEntry(secret, key)
		if err := json.Unmarshal([]byte(contentsOf(entry)), &config); err != nil {
			entry.refuse("must be a JSON object in a Secret of type "+kind.text(), kind)
		}
	}
	switch corev1.SecretType(kind.text()) {
	case corev1.SecretTypeServiceAccountToken:
		secret.get("metadata", "annotations", corev1.ServiceAccountNameKey).require(reason, kind)
	case corev1.SecretTypeDockercfg:
		needJSON(corev1.DockerConfigKey)
	case corev1.SecretTypeDockerConfigJson:
		needJSON(corev1.DockerConfigJsonKey)
	case corev1.SecretTypeSSHAuth:
		secretEntry(secret, corev1.SSHAuthPrivateKey).require(reason, kind)
	case corev1.SecretTypeBasicAuth:
		username := secretEntry(secret, corev1.BasicAuthUsernameKey)
		password := secretEntry(secret, corev1.BasicAuthPasswordKey)
		if !username.present() && !password.present() {
			secret.get("data", corev1.BasicAuthUsernameKey).refuse(reason, kind)
		}
	case corev1.SecretTypeTLS:
		for _, key := range []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
			if entry := secretEntry(secret, key); !entry.present() {
				entry.refuse(reason, kind)
			}
		}
	}
}
