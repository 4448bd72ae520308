package server

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// maxWebhookConnections is above the 600 requests that an API server has in
	// flight by default. Under HTTP/1.1, each review needs a connection. It is
	// also well above the 512 reviews that the handler lets wait unread.
	maxWebhookConnections = 1024
	// maxHeaderBytes has room for a bearer token. With net/http's default, each
	// connection could hold a megabyte.
	maxHeaderBytes = 16 << 10
	// clientGrace is how long a client may keep the server waiting before its
	// connection can be closed to make room. Without it, a burst of callers that
	// is over the limit would close each other's connections in mid-handshake.
	clientGrace = time.Second
	// roomInterval is how often a full listener looks for room.
	roomInterval = 5 * time.Millisecond
)

// limitedListener keeps a limited number of connections open. At the limit, a
// new connection replaces the one whose client has kept the server waiting longest.
// netutil.LimitListener would only stop accepting, and then stalled or idle
// clients could lock the API server out.
type limitedListener struct {
	net.Listener
	limit     int
	closed    chan struct{}
	closeOnce sync.Once

	// mu guards open, and the state of each connection in it.
	mu   sync.Mutex
	open map[*connection]struct{}
}

func limitConnections(listener net.Listener, limit int) *limitedListener {
	return &limitedListener{Listener: listener, limit: limit, closed: make(chan struct{}), open: map[*connection]struct{}{}}
}

// Accept waits for a connection, and then for room. Meanwhile, later ones wait
// in the kernel's backlog.
func (l *limitedListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for {
		c, added := l.addIfRoom(accepted)
		if added {
			return c, nil
		}
		if stalled := l.longestStalled(); stalled != nil {
			_ = stalled.Close()
			continue
		}
		select {
		case <-time.After(roomInterval):
		case <-l.closed:
			_ = accepted.Close()
			return nil, net.ErrClosed
		}
	}
}

func (l *limitedListener) Close() error {
	l.closeOnce.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

func (l *limitedListener) addIfRoom(accepted net.Conn) (c *connection, added bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.limit {
		return nil, false
	}
	c = &connection{Conn: accepted, listener: l, waitingSince: time.Now()}
	l.open[c] = struct{}{}
	return c, true
}

// longestStalled returns the connection whose client has kept the server waiting
// longest, or nil if none has done so for clientGrace.
func (l *limitedListener) longestStalled() *connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	var longest *connection
	earliest := time.Now().Add(-clientGrace)
	for c := range l.open {
		if !c.answering && c.waitingSince.Before(earliest) {
			longest = c
			earliest = c.waitingSince
		}
	}
	return longest
}

// connection knows whether the server or the client is the one to act next.
type connection struct {
	net.Conn
	listener *limitedListener
	// answering is set while it is the server's turn: from when a handler starts until
	// it begins its reply, except while it waits for more of the request's body.
	answering bool
	// waitingSince is when it became the client's turn.
	waitingSince time.Time
}

func (c *connection) Write(data []byte) (int, error) {
	c.awaitClient(time.Now())
	return c.Conn.Write(data)
}

func (c *connection) Close() error {
	c.listener.mu.Lock()
	delete(c.listener.open, c)
	c.listener.mu.Unlock()
	return c.Conn.Close()
}

func (c *connection) awaitClient(since time.Time) {
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	c.answering = false
	c.waitingSince = since
}

func (c *connection) beginAnswer() {
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	c.answering = true
}

type connectionKey struct{}

// newHTTPServer returns a server for a limitedListener, with or without TLS
// over it. It tells each connection whose turn it is.
func newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			c := r.Context().Value(connectionKey{}).(*connection)
			c.beginAnswer()
			defer func() { c.awaitClient(time.Now()) }()
			// The request is copied, because net/http inspects the original's Body once
			// the handler has returned, and must find its own there.
			watched := *r
			watched.Body = &watchedBody{ReadCloser: r.Body, connection: c}
			handler.ServeHTTP(w, &watched)
		}),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			if secured, ok := c.(*tls.Conn); ok {
				c = secured.NetConn()
			}
			return context.WithValue(ctx, connectionKey{}, c)
		},
		MaxHeaderBytes: maxHeaderBytes,
		// These also bound the TLS handshake. A handler may set other deadlines for its request.
		ReadTimeout:  slowClient,
		WriteTimeout: slowClient,
		// The API server drops an idle connection after 90 s. If the server did so
		// first, a review could be sent just as its connection is closed.
		IdleTimeout: 2 * time.Minute,
	}
}

// watchedBody tells a connection when its handler waits for the request's body.
// Only that time counts against the client. So a large review that waits unread
// in the handler's queue is not taken for a stalled one.
type watchedBody struct {
	io.ReadCloser
	connection *connection
	// waited adds up the time of all reads. If each read began a new wait, a client
	// could keep its connection by sending a byte now and then.
	waited time.Duration
}

func (b *watchedBody) Read(into []byte) (int, error) {
	since := time.Now().Add(-b.waited)
	b.connection.awaitClient(since)
	n, err := b.ReadCloser.Read(into)
	b.waited = time.Since(since)
	b.connection.beginAnswer()
	return n, err
}
