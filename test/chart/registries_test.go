package chart

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func TestRegistriesAndTheirFilesReachTheServerWithNoMoreRights(t *testing.T) {
	const values = `{registries: [registry.example, "[fd00::1]:5000"], registryAccess: {pullSecret: pull, caConfigMap: trust, caKey: bundle.pem}}`
	// Values that are reused from an older chart have neither key.
	defaultRules, defaultArgs := clusterRulesAndArgs(t, "{registries: null, registryAccess: null}")
	rules, args := clusterRulesAndArgs(t, values)
	wantArgs := slices.Concat(defaultArgs, []string{
		"--registry=registry.example", "--registry=[fd00::1]:5000",
		"--registry-ca=/etc/kubegraft/registry-ca/ca.crt", "--registry-credentials=/etc/kubegraft/pull-secret/config.json",
	})
	if diff := cmp.Diff(wantArgs, args) + cmp.Diff(defaultRules, rules); diff != "" {
		t.Error(diff)
	}

	var deployment appsv1.Deployment
	testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(render(t, "kubegraft", values)["Deployment/kubegraft"].Object, &deployment))
	pod := deployment.Spec.Template.Spec
	// A mount with a subPath would never be updated.
	wantMounts := []corev1.VolumeMount{
		{Name: "pull-secret", MountPath: "/etc/kubegraft/pull-secret", ReadOnly: true},
		{Name: "registry-ca", MountPath: "/etc/kubegraft/registry-ca", ReadOnly: true},
	}
	wantVolumes := []corev1.Volume{
		{Name: "registry-ca", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: "trust"}, Items: []corev1.KeyToPath{{Key: "bundle.pem", Path: "ca.crt"}},
		}}},
		{Name: "pull-secret", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: "pull", Items: []corev1.KeyToPath{{Key: corev1.DockerConfigJsonKey, Path: "config.json"}},
		}}},
	}
	if diff := cmp.Diff(wantMounts, pod.Containers[0].VolumeMounts) + cmp.Diff(wantVolumes, pod.Volumes); diff != "" {
		t.Error(diff)
	}
}

func TestBadRegistriesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"registries: [https://registry.example]": "pattern",
		"registries: [registry.example/shop]":    "pattern",
		"registries: ['*.example']":              "pattern",
		"registryAccess: {pullSecret: pull}":     "needs registries",
	} {
		if _, err := helm(t, values, "template", "kubegraft"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", values, err, want)
		}
	}
}
