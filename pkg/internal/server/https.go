package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	controllerwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/kubegraft/kubegraft/pkg/internal/server/certs"
)

// slowClient bounds a handshake, and a request whose handler sets no deadlines of its own.
const slowClient = 10 * time.Second

// httpsServer is held back until it has something to serve: an open port always
// means whole answers. It has the routes and metrics of controller-runtime's
// webhook server, and its place in the manager's order of starting and stopping.
// It listens by itself, since that server cannot limit its connections.
type httpsServer struct {
	*controllerwebhook.DefaultServer
	parent   *server
	clientCA *certs.ClientCA
	open     atomic.Bool
}

func newHTTPSServer(parent *server) (*httpsServer, error) {
	host, portText, err := net.SplitHostPort(parent.Listen)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return nil, fmt.Errorf("--listen is %q, but must be HOST:PORT with a port from 1 to 65535", parent.Listen)
	}
	h := &httpsServer{parent: parent}
	h.DefaultServer = &controllerwebhook.DefaultServer{Options: controllerwebhook.Options{Host: host}}
	h.handle("/", withDeadline(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "POST an AdmissionReview to /mutate", http.StatusNotFound)
	})))
	return h, nil
}

func (h *httpsServer) tlsConfig() *tls.Config {
	config := &tls.Config{
		// Under HTTP/2, a large review that waits for its turn would hold up its whole
		// connection, and a limit on connections would be no limit on requests.
		NextProtos: []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return h.parent.certificate.Certificate()
		},
	}
	if h.clientCA != nil {
		h.clientCA.Require(config)
	}
	return config
}

// hosts returns what a client on this machine may call the server.
func (h *httpsServer) hosts() []string {
	hosts := []string{"localhost", "127.0.0.1", "::1"}
	if host := h.Options.Host; host != "" && !net.ParseIP(host).IsUnspecified() && !slices.Contains(hosts, host) {
		hosts = append(hosts, host)
	}
	return hosts
}

func (h *httpsServer) handle(path string, handler http.Handler) {
	h.Register(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A caller that kept the connection could reuse it just as it is closed, and
		// the API server does not retry. This sends it back to the Service in good time.
		if h.parent.stopping.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	}))
}

// withDeadline gives a request slowClient to finish, whether or not the server is stopping.
func withDeadline(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		deadline := time.Now().Add(slowClient)
		ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), deadline)
		defer cancel()
		connection := http.NewResponseController(w)
		if errors.Join(connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline)) != nil {
			return // The connection is closed already.
		}
		handler.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Start serves from when the rules and the certificate are loaded until ctx ends.
func (h *httpsServer) Start(ctx context.Context) error {
	loaded := func(context.Context) (bool, error) { return h.parent.loaded() == nil, nil }
	if wait.Interrupted(wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, loaded)) {
		return nil
	}
	listener, err := net.Listen("tcp", h.parent.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	h.open.Store(true)
	h.parent.Logger.Info("Serving", "url", "https://"+h.parent.Listen+"/mutate",
		"metrics", h.parent.MetricsAddress, "probes", h.parent.HealthAddress)
	server := &manager.Server{
		Name:     "webhook",
		Listener: tls.NewListener(limitConnections(listener, maxWebhookConnections), h.tlsConfig()),
		Server:   newHTTPServer(h.WebhookMux()),
	}
	return server.Start(ctx)
}

// listening reports whether the port has been opened.
func (h *httpsServer) listening() error {
	if !h.open.Load() {
		return errors.New("the port is not open yet")
	}
	return nil
}
