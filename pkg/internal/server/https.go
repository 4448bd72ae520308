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

// httpsServer serves the webhook. It opens its port only once the rules and the
// certificate are loaded, so a caller never gets an answer made from some of the rules.
//
// It embeds controller-runtime's webhook server for its routes, its metrics and its
// place in the manager's order of starting and stopping. But it listens by itself,
// since that server cannot limit its connections.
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
	h.handle("/", withDeadline(http.HandlerFunc(notFound)))
	return h, nil
}

func notFound(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "POST an AdmissionReview to /mutate", http.StatusNotFound)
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
	host := h.Options.Host
	listensEverywhere := host == "" || net.ParseIP(host).IsUnspecified()
	if !listensEverywhere && !slices.Contains(hosts, host) {
		hosts = append(hosts, host)
	}
	return hosts
}

func (h *httpsServer) handle(path string, handler http.Handler) {
	h.Register(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Once the server is stopping, each reply closes its connection, so that the caller
		// connects to another replica. A caller that kept it could send a review just as
		// we close it, and the API server does not retry.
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
		readErr := connection.SetReadDeadline(deadline)
		writeErr := connection.SetWriteDeadline(deadline)
		if readErr != nil || writeErr != nil {
			return // The connection is closed already.
		}
		handler.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Start serves from when the rules and the certificate are loaded until ctx ends.
func (h *httpsServer) Start(ctx context.Context) error {
	loaded := func(context.Context) (bool, error) { return h.parent.checkLoaded() == nil, nil }
	const immediately = true
	err := wait.PollUntilContextCancel(ctx, 20*time.Millisecond, immediately, loaded)
	if wait.Interrupted(err) {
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

// checkListening returns an error until the port has been opened.
func (h *httpsServer) checkListening() error {
	if !h.open.Load() {
		return errors.New("the port is not open yet")
	}
	return nil
}
