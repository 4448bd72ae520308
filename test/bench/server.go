package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/kubegraft/kubegraft/test/bench/baseline"
)

// baselineCommand makes this program the baseline's process.
const baselineCommand = "serve-baseline"

func serveBaseline(ctx context.Context, port, certDir string) error {
	number, err := strconv.Atoi(port)
	if err != nil {
		return err
	}
	log.SetLogger(logr.Discard())
	server := webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: number, CertDir: certDir})
	server.Register("/mutate", baseline.NewHandler())
	return server.Start(ctx)
}

// server is a webhook in a process of its own.
type server struct {
	address string
	client  *http.Client
	command *exec.Cmd
	proc    procfs.Proc
}

func (b *bench) startBaseline(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return b.start(ctx, func(port string) *exec.Cmd { return exec.Command(self, baselineCommand, port, b.dir) })
}

func (b *bench) startKubegraft(ctx context.Context, rules string, flags ...string) (*server, error) {
	dir, err := os.MkdirTemp(b.dir, "rules-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "rules.yaml")
	if err := os.WriteFile(file, []byte(rules), 0o600); err != nil {
		return nil, err
	}
	return b.start(ctx, func(port string) *exec.Cmd {
		args := []string{
			"serve", "--rules", file, "--listen", "127.0.0.1:" + port, "--cert-dir", b.dir,
			"--metrics-bind-address", "0", "--health-probe-bind-address", "0",
		}
		command := exec.Command(b.binary, append(args, flags...)...)
		command.Env = append(os.Environ(), "GOGC="+b.gogc)
		return command
	})
}

// start runs a command on a free port, and waits until it answers.
func (b *bench) start(ctx context.Context, command func(port string) *exec.Cmd) (*server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	// The API server's own client, which speaks HTTP/1.1 to a Service.
	client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{
		CAFile: filepath.Join(b.dir, "tls.crt"), NextProtos: []string{"http/1.1"},
	}})
	if err != nil {
		return nil, err
	}
	s := &server{address: "127.0.0.1:" + port, client: client, command: command(port)}
	var output bytes.Buffer
	s.command.Stderr = &output
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	if s.proc, err = procfs.NewProc(s.command.Process.Pid); err == nil {
		err = s.await(ctx)
	}
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("%s did not start: %w\n%s", s.command, err, &output)
	}
	return s, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

func (s *server) await(ctx context.Context) error {
	first := sample("small")
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		if stat, err := s.proc.Stat(); err != nil || stat.State == "Z" {
			return false, errors.New("it has exited")
		}
		_, err := s.post(ctx, first.text)
		return err == nil, nil
	})
}

func (s *server) stop() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}

// cpu returns the user and system time that the process has used, in all its threads.
func (s *server) cpu() (time.Duration, error) {
	stat, err := s.proc.Stat()
	return time.Duration(stat.CPUTime() * float64(time.Second)), err
}

// peak returns the most memory that the process has had resident.
func (s *server) peak() (uint64, error) {
	status, err := s.proc.NewStatus()
	return status.VmHWM, err
}
