// Package tools installs the programs that the tests and the Makefile run, at
// pinned versions, in the user's cache directory.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// A source says where a program comes from. The conda-forge package is used if
// there is one and micromamba is on PATH. Otherwise the Go package is built,
// and a program with none comes from setup-envtest or from its project's source.
type source struct {
	conda     string
	goPackage string
	envtest   string // The version to ask of setup-envtest.
	release   string // The release of Kubernetes from which to build file, which setup-envtest lacks.
	file      string // The executable's name, if it is not the program's.
	// build is for a program that go install refuses, and module is the version that it builds.
	build  func(ctx context.Context, dir string) error
	module string
}

// The minor versions of Kubernetes whose API server the tests can run.
const (
	OldestKubernetes = "1.30"
	NewestKubernetes = "1.34"
)

// Kubernetes returns the minor version for the tests that do not ask for one.
func Kubernetes() string { return cmp.Or(os.Getenv("KUBEGRAFT_TEST_KUBERNETES"), NewestKubernetes) }

// APIServer returns the name of the tool that is a minor version's kube-apiserver.
func APIServer(version string) string { return versioned("kube-apiserver", version) }

// ControllerManager returns the name of the tool that is a minor version's kube-controller-manager.
func ControllerManager(version string) string { return versioned("kube-controller-manager", version) }

func versioned(program, version string) string {
	if version == NewestKubernetes {
		return program
	}
	return program + "-" + version
}

var sources = map[string]source{
	APIServer(OldestKubernetes): {conda: "kubernetes-server=1.30.3", envtest: "1.30.x", file: "kube-apiserver"},
	APIServer(NewestKubernetes): {conda: "kubernetes-server=1.34.3", envtest: "1.34.x"},

	ControllerManager(OldestKubernetes): {conda: "kubernetes-server=1.30.3", release: "v1.30.3", file: "kube-controller-manager"},
	ControllerManager(NewestKubernetes): {conda: "kubernetes-server=1.34.3", release: "v1.34.3", file: "kube-controller-manager"},

	"kubectl":        {conda: "kubernetes-client=1.34.3", envtest: "1.34.x"},
	"etcd":           {conda: "etcd=3.4.16", envtest: "1.34.x"},
	"helm":           {conda: "kubernetes-helm=4.2.0", goPackage: "helm.sh/helm/v4/cmd/helm@v4.2.4"},
	"helm3":          {conda: "kubernetes-helm=3.15.1", goPackage: "helm.sh/helm/v3/cmd/helm@v3.22.1", file: "helm"},
	"kustomize":      {conda: "kustomize=5.8.1", goPackage: "sigs.k8s.io/kustomize/kustomize/v5@v5.8.1"},
	"kyverno":        {conda: kyvernoConda, module: kyvernoModule + "@" + kyvernoVersion, build: buildKyverno},
	"actionlint":     {conda: "actionlint=1.7.12", goPackage: "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"},
	"controller-gen": {goPackage: "sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0"},
	"golangci-lint":  {goPackage: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0"},
	"kind":           {goPackage: "sigs.k8s.io/kind@v0.33.0"},
	"setup-envtest":  {goPackage: "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"},
}

// Path returns the path of a program, and installs it first if need be. A
// program in the directory KUBEBUILDER_ASSETS is used as it is.
func Path(ctx context.Context, name string) (string, error) {
	from, ok := sources[name]
	if !ok {
		return "", fmt.Errorf("no tool is named %q", name)
	}
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		if path, err := exec.LookPath(filepath.Join(assets, name)); err == nil {
			return filepath.Abs(path)
		}
	}
	dir, err := from.directory(ctx)
	if err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	if from.file != "" {
		name = from.file
	}
	return filepath.Join(dir, name), nil
}

// directory returns the directory that holds the installed program.
func (s source) directory(ctx context.Context) (string, error) {
	if _, err := exec.LookPath("micromamba"); err == nil && s.conda != "" {
		return once(s.conda, func(dir string) error {
			return run(exec.CommandContext(ctx, "micromamba", "create", "--quiet", "--yes", "--prefix", dir,
				"--override-channels", "--channel", "conda-forge", s.conda))
		})
	}
	if s.goPackage != "" {
		return once(s.goPackage, func(dir string) error {
			install := exec.CommandContext(ctx, "go", "install", s.goPackage)
			install.Env = append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+filepath.Join(dir, "bin"))
			return run(install)
		})
	}
	if s.build != nil {
		return once(s.module, func(dir string) error { return s.build(ctx, dir) })
	}
	if s.release != "" {
		return once(s.file+"@"+s.release, func(dir string) error { return buildFromKubernetes(ctx, s.file, s.release, dir) })
	}
	return once("envtest="+s.envtest, func(dir string) error { return installEnvtest(ctx, s.envtest, dir) })
}

func installEnvtest(ctx context.Context, version, dir string) error {
	setup, err := Path(ctx, "setup-envtest")
	if err != nil {
		return err
	}
	use := exec.CommandContext(ctx, setup, "use", version, "--bin-dir", dir, "--print", "path")
	use.Stderr = os.Stderr
	assets, err := use.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", use, err)
	}
	return os.Symlink(strings.TrimSpace(string(assets)), filepath.Join(dir, "bin"))
}

// once has install fill a directory of the cache, unless that has been done
// before, and returns the bin directory in it.
func once(key string, install func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "kubegraft", strings.NewReplacer("/", "-", "=", "-", "@", "-").Replace(key))
	complete := filepath.Join(dir, ".complete")
	return filepath.Join(dir, "bin"), withLock(dir, func() error {
		if _, err := os.Stat(complete); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		fmt.Fprintf(os.Stderr, "installing %s in %s\n", key, dir)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := install(dir); err != nil {
			return err
		}
		return os.WriteFile(complete, nil, 0o600)
	})
}

// Build builds kubegraft from the checkout at root and returns its path. The
// go command links again only if the source has changed.
func Build(ctx context.Context, root string) (string, error) {
	return BuildProgram(ctx, root, "cmd/kubegraft", "kubegraft")
}

// BuildProgram is Build for any directory of the checkout, which may be a module of its own.
func BuildProgram(ctx context.Context, root, dir, name string) (string, error) {
	binary := filepath.Join(root, "bin", "test", name)
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, ".")
	build.Dir = filepath.Join(root, dir)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	return binary, withLock(binary, func() error { return run(build) })
}

// withLock keeps other processes from writing path while write runs, since go
// test starts several packages at once.
func withLock(path string, write func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	lock, err := os.Create(path + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Name(), err)
	}
	return write()
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
