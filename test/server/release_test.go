package server

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const name, home = "kubegraft", "kubegraft-system"

// release is the installed chart. It also plays the parts that an API server
// lacks: the kubelet, the Service and the garbage collector.
type release struct {
	t            testing.TB
	helmPath     string
	chart, mount string
	kubeconfig   string

	mu       sync.Mutex
	replicas []*replica
}

// install installs the chart with failurePolicy Fail and values, and starts no replica.
func install(t testing.TB, values string) *release {
	t.Helper()
	return installWith(t, "helm", values)
}

func installWith(t testing.TB, helm, values string) *release {
	t.Helper()
	dir := t.TempDir()
	r := &release{
		t: t, helmPath: testenv.Tool(t, helm),
		chart: filepath.Join(dir, "chart"), mount: filepath.Join(dir, "mount"), kubeconfig: filepath.Join(dir, "kubeconfig"),
	}
	service, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	t.Cleanup(func() { service.Close() })
	go r.balance(service)

	// The one change to the chart. Of two definitions, Helm takes that whose file sorts first.
	testenv.Must(t, os.CopyFS(r.chart, os.DirFS(testenv.Path("deploy/helm/kubegraft"))))
	testenv.WriteFile(t, filepath.Join(r.chart, "templates", "_0.tpl"),
		`{{ define "kubegraft.clientConfig" }}url: https://`+service.Addr().String()+`{{ last . }}
{{- with (first .).Values.certificates.caBundle }}
caBundle: {{ b64enc . }}
{{- end }}{{ end }}`)

	account, err := cluster.Environment.AddUser(envtest.User{Name: "system:serviceaccount:" + home + ":" + name}, nil)
	testenv.Must(t, err)
	kubeconfig, err := account.KubeConfig()
	testenv.Must(t, err)
	testenv.WriteFile(t, r.kubeconfig, string(kubeconfig))

	t.Cleanup(r.uninstall)
	r.upgrade(values)
	return r
}

func (r *release) tryHelm(stdin string, args ...string) error {
	cmd := exec.Command(r.helmPath, append(args, "--namespace", home, "--kubeconfig", cluster.Kubeconfig)...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("helm %s: %w\n%s", args[0], err, out)
	}
	return nil
}

func (r *release) helm(stdin string, args ...string) {
	r.t.Helper()
	testenv.Must(r.t, r.tryHelm(stdin, args...))
}

func (r *release) tryUpgrade(values string) error {
	return r.tryHelm(values, "upgrade", "--install", name, r.chart, "--values", "-",
		"--set", "webhook.failurePolicy=Fail,webhook.timeoutSeconds=30")
}

func (r *release) upgrade(values string) {
	r.t.Helper()
	testenv.Must(r.t, r.tryUpgrade(values))
}

func (r *release) uninstall() {
	r.t.Helper()
	for _, replica := range r.running() {
		replica.kill()
	}
	r.helm("", "uninstall", name, "--ignore-not-found")
	remove(r.t, leaseObject())
	remove(r.t, caSecret())
	// Until the API server has caught up, it calls a webhook that is gone.
	testenv.Eventually(r.t, func() error { return admitted(configMap("default", nil), "any", "") })
}

func leaseObject() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: name}}
}

func caSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: name + "-ca"}}
}

func (r *release) deployment() *appsv1.Deployment {
	r.t.Helper()
	deployment := &appsv1.Deployment{}
	testenv.Must(r.t, cluster.Client.Get(r.t.Context(), client.ObjectKey{Namespace: home, Name: name}, deployment))
	return deployment
}

// replica is one process of the release.
type replica struct {
	process                  *exec.Cmd
	exited                   chan struct{}
	webhook, metrics, probes string
	logFile                  string
}

// start runs a replica of the present Deployment, with any further flags, and waits until it is ready.
func (r *release) start(flags ...string) *replica {
	t := r.t
	t.Helper()
	p := &replica{exited: make(chan struct{}), webhook: testenv.FreeAddress(t), metrics: testenv.FreeAddress(t), probes: testenv.FreeAddress(t)}
	pod := r.deployment().Spec.Template.Spec
	r.mountConfigMaps(pod)
	var args []string
	for _, arg := range pod.Containers[0].Args {
		args = append(args, strings.Replace(arg, "/etc/kubegraft", r.mount, 1))
	}
	args = append(args, "--kubeconfig", r.kubeconfig,
		"--listen", p.webhook, "--metrics-bind-address", p.metrics, "--health-probe-bind-address", p.probes)
	p.process = exec.Command(testenv.Binary(t), append(args, flags...)...)
	p.logFile = filepath.Join(t.TempDir(), "log")
	log, err := os.Create(p.logFile)
	testenv.Must(t, err)
	defer log.Close()
	p.process.Stderr = log
	testenv.Must(t, p.process.Start())
	go func() {
		_ = p.process.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("replica at %s:\n%s", p.webhook, p.log(t))
		}
	})
	testenv.Eventually(t, func() error {
		select {
		case <-p.exited:
			t.Fatal("the replica has exited")
		default:
		}
		return p.ready()
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replicas = append(r.replicas, p)
	return p
}

func (r *release) mountConfigMaps(pod corev1.PodSpec) {
	for _, volume := range pod.Volumes {
		if volume.ConfigMap == nil {
			continue
		}
		var files corev1.ConfigMap
		testenv.Must(r.t, cluster.Client.Get(r.t.Context(), client.ObjectKey{Namespace: home, Name: volume.ConfigMap.Name}, &files))
		for file, text := range files.Data {
			testenv.WriteFile(r.t, filepath.Join(r.mount, volume.Name, file), text)
		}
	}
}

func (r *release) running() []*replica {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.replicas)
}

// leaveService keeps new connections from a replica, which runs on.
func (r *release) leaveService(p *replica) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replicas = slices.DeleteFunc(r.replicas, func(other *replica) bool { return other == p })
}

// balance passes each connection to the next replica that is ready.
func (r *release) balance(service net.Listener) {
	for turn := 0; ; turn++ {
		caller, err := service.Accept()
		if err != nil {
			return
		}
		go func() {
			defer caller.Close()
			if ready := slices.DeleteFunc(r.running(), func(p *replica) bool { return p.ready() != nil }); len(ready) > 0 {
				forward(caller, ready[turn%len(ready)].webhook)
			}
		}()
	}
}

// forward joins a caller to an address until either hangs up.
func forward(caller net.Conn, address string) {
	backend, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer backend.Close()
		_, _ = io.Copy(backend, caller)
	}()
	_, _ = io.Copy(caller, backend)
}

func (p *replica) ready() error {
	_, err := testenv.Get("http://" + p.probes + "/readyz")
	return err
}

func (p *replica) log(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(p.logFile)
	testenv.Must(t, err)
	return string(text)
}

func (p *replica) awaitLog(t testing.TB, text string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if !strings.Contains(p.log(t), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

func (p *replica) kill() {
	_ = p.process.Process.Kill()
	<-p.exited
}

// terminate stops the replica as the kubelet does.
func (p *replica) terminate(t testing.TB) {
	t.Helper()
	testenv.Must(t, p.process.Process.Signal(syscall.SIGTERM))
	<-p.exited
	if !p.process.ProcessState.Success() {
		t.Errorf("after SIGTERM: %v", p.process.ProcessState)
	}
}

func (p *replica) metric(t testing.TB, series string) float64 {
	t.Helper()
	return testenv.Metric(t, p.metrics, series)
}

func (p *replica) awaitMetric(t testing.TB, series string, want float64) {
	t.Helper()
	testenv.AwaitMetric(t, p.metrics, series, want)
}
