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
// new one replaces that whose client has kept the server waiting for longest.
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
		if c := l.add(accepted); c != nil {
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

// add returns nil if there is no room.
func (l *limitedListener) add(accepted net.Conn) *connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.limit {
		return nil
	}
	c := &connection{Conn: accepted, listener: l, waitingSince: time.Now()}
	l.open[c] = struct{}{}
	return c
}

// longestStalled returns nil if no client has used up its grace.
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
	// answering is set while a handler runs, until its reply begins, except while
	// it waits for more of the request's body.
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
			// net/http looks at the original's Body once the handler has returned.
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
		// These also bound the handshake. A handler may move them for its request.
		ReadTimeout:  slowClient,
		WriteTimeout: slowClient,
		// The API server drops an idle connection after 90 s. If the server did so
		// first, a review could be sent just as its connection is closed.
		IdleTimeout: 2 * time.Minute,
	}
}

// watchedBody tells a connection when its handler waits for the request's body.
// A large review that waits unread for its turn has therefore not stalled.
type watchedBody struct {
	io.ReadCloser
	connection *connection
	// waited is the time of all reads, so that a client gains nothing by sending
	// a byte now and then.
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
