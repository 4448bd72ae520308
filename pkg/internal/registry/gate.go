package registry

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"
)

// maxBodyBytes bounds every answer, including those that a library reads only to throw away.
const maxBodyBytes = 8 << 20

// gate is the http.RoundTripper of every call. It sees each step of a redirect.
type gate struct {
	client *Client
	// home is the host that the call is meant for, and the only one to get the authorization.
	// If that were a header of the request, net/http would pass it on to subdomains and to other ports.
	home          string
	authorization string
	// staysHome refuses a redirect even to a listed host.
	staysHome bool
}

func (g gate) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.client.admit(request.URL); err != nil {
		return nil, err
	}
	host := canonicalHost(request.URL.Host)
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "kubegraft")
	// The URL that redirected may have a token in its query.
	request.Header.Del("Referer")
	if host == canonicalHost(g.home) && g.authorization != "" {
		request.Header.Set("Authorization", g.authorization)
	}

	transport := g.client.transport.current()
	response, err := transport.RoundTrip(request)
	// A registry on a developer's own machine seldom has a certificate.
	if speaksPlainHTTP(err) && isLoopback(request.URL) && request.Body == nil {
		request = request.Clone(request.Context())
		request.URL.Scheme = "http"
		response, err = transport.RoundTrip(request)
	}
	if err != nil {
		return nil, explainConnection(err, host)
	}
	if err := g.checkRedirect(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxBodyBytes)
	return response, nil
}

// checkRedirect is here and not in an http.Client, because the library makes its own clients for logins.
func (g gate) checkRedirect(response *http.Response) error {
	isRedirect := response.StatusCode/100 == 3
	if !isRedirect {
		return nil
	}
	target, err := response.Location()
	if err != nil {
		return errMalformed
	}
	if err := g.client.admit(target); err != nil {
		return problemf("it redirects elsewhere, but %v", err)
	}
	if host := canonicalHost(target.Host); g.staysHome && host != canonicalHost(g.home) {
		return problemf("it redirects a login to %s, and a login never follows a redirect to another host", host)
	}
	return nil
}

// admit says why a URL may not be called.
func (c *Client) admit(target *url.URL) error {
	name, valid := parseHost(target.Host)
	switch {
	case !valid:
		return problem("that is no valid host")
	case c.hosts[name] == nil:
		return notListed(name)
	case target.Scheme == "https", target.Scheme == "http" && isLoopback(target):
		return nil
	default:
		return problemf("%s may be called only over HTTPS", name)
	}
}

// newTransport trusts the system's CAs if roots is nil.
func newTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:    flightTimeout,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 64 << 10,
		MaxIdleConnsPerHost:    maxCalls,
		IdleConnTimeout:        time.Minute,
		DialContext:            (&net.Dialer{Timeout: flightTimeout}).DialContext,
		ForceAttemptHTTP2:      true,
		// All calls share one HTTP/2 connection. If its peer vanished, they would all hang until TCP gave up.
		HTTP2: &http.HTTP2Config{SendPingTimeout: flightTimeout, PingTimeout: flightTimeout / 2},
	}
}

func parseCA(text []byte) (*http.Transport, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(text) {
		return nil, errors.New("there is no PEM certificate here")
	}
	return newTransport(roots), nil
}
