//go:build e2e

// Package e2e installs the chart on kind, and tests what needs a kubelet, a
// Service or a controller. It uses the cluster that KIND_CLUSTER_NAME names, or
// else makes one and deletes it afterwards. make e2e puts its programs on PATH.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	image = "kubegraft:e2e"
	home  = "kubegraft-system"
	// offlineShell is used in place of onlineShell on a machine that has it.
	offlineShell, onlineShell = "local/busybox:e2e", "busybox:1.37"
	patience                  = "--timeout=5m"
)

// cluster is a kind cluster that has the image under test.
type cluster struct {
	client client.Client
	// shell is an image with /bin/sh.
	shell string
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	if os.Getenv("KIND_CLUSTER_NAME") == "" {
		t.Setenv("KIND_CLUSTER_NAME", "kubegraft-e2e")
		run(t, "", "kind", "create", "cluster", "--wait=5m")
		t.Cleanup(func() { run(t, "", "kind", "delete", "cluster") })
	}
	run(t, "", "kind", "export", "kubeconfig")
	run(t, "", "make", "image", "IMAGE="+image)
	run(t, "", "kind", "load", "docker-image", image)

	c := &cluster{shell: onlineShell}
	if _, err := try("", "docker", "image", "inspect", offlineShell); err == nil {
		c.shell = offlineShell
		run(t, "", "kind", "load", "docker-image", c.shell)
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	testenv.Must(t, err)
	config.QPS = -1
	log.SetLogger(logr.Discard())
	c.client, err = client.New(config, client.Options{})
	testenv.Must(t, err)
	return c
}

// try runs a program in the checkout, and returns its standard output.
func try(stdin, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin = testenv.Path("."), strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(program), strings.Join(args, " "), err, out, exit.Stderr)
	}
	return string(out), err
}

func run(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	out, err := try(stdin, program, args...)
	testenv.Must(t, err)
	return out
}

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, "", "kubectl", args...)
}

func apply(t *testing.T, manifest string) {
	t.Helper()
	run(t, manifest, "kubectl", "apply", "-f", "-")
}

// awaitOutput waits until kubectl prints want.
func awaitOutput(t *testing.T, want string, args ...string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		got, err := try("", "kubectl", args...)
		if err == nil && got != want {
			err = fmt.Errorf("kubectl %s: got %q, want %q", strings.Join(args, " "), got, want)
		}
		return err
	})
}

func helm(values string, args ...string) error {
	_, err := try(values, "helm", append(args, "--namespace", home)...)
	return err
}

// upgrade is the documented command, with values on standard input.
func upgrade(values string) error {
	return helm(values,
		"upgrade", "--install", "kubegraft", "deploy/helm/kubegraft", "--create-namespace", "--wait", patience,
		"--set", "image.repository=kubegraft,image.tag=e2e", "--values", "-",
	)
}

// awaitRollout waits until the only Pods left are the two of the present version.
func awaitRollout(t *testing.T) {
	t.Helper()
	kubectl(t, "-n", home, "rollout", "status", "deployment/kubegraft", patience)
	awaitOutput(t, "True True", "-n", home, "get", "pods", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}`)
}

func showState(t *testing.T) {
	t.Helper()
	for _, args := range []string{
		"get pods,mutations -A -o wide", "get events -A --field-selector type=Warning",
		"logs -n " + home + " -l app.kubernetes.io/name=kubegraft --prefix --tail=50",
	} {
		out, err := try("", "kubectl", strings.Fields(args)...)
		t.Log(args, "\n", out, err)
	}
}
