package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// problem is an error that may be logged. It can name a host, but no repository, tag,
// credential or body. The errors of libraries quote all of those, so none is passed on.
type problem string

func (p problem) Error() string { return string(p) }

const (
	errSlow        problem = "no answer came in time"
	errBusy        problem = "too many queries are waiting for it"
	errInternal    problem = "kubegraft met an internal error"
	errMalformed   problem = "its answer is not that of an image registry"
	errWrongDigest problem = "what it sent does not have the digest that it should"
	errNoImage     problem = "it has no such image"
)

func problemf(format string, args ...any) problem { return problem(fmt.Sprintf(format, args...)) }

func notListed(host string) problem {
	return problem((&engine.UnlistedHostError{Host: host}).Error())
}

// statusProblem leaves out the text that came with the code, which is the registry's own.
func statusProblem(code int) problem {
	return problemf("it answered with status %d %s", code, http.StatusText(code))
}

// explain puts any error in words that may be logged.
func explain(err error) problem {
	if known, ok := errors.AsType[problem](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return statusProblem(refusal.StatusCode)
	}
	if isTimeout(err) {
		return errSlow
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "its answer broke off"
	}
	return errMalformed
}

// explainConnection is explain for a call that got no answer from a host.
func explainConnection(err error, host string) problem {
	if isTimeout(err) {
		return errSlow
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return problemf("the certificate of %s is from an unknown CA; give that with --registry-ca, or as the chart's registryAccess.caConfigMap", host)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return problemf("the certificate of %s has expired, or is not valid for that name", host)
	}
	if speaksPlainHTTP(err) {
		return problemf("%s does not speak HTTPS", host)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return problemf("the address of %s cannot be found", host)
	}
	// This one has only addresses, and what the operating system said.
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return problemf("the connection to %s failed: %v", host, failure)
	}
	return problemf("the connection to %s failed", host)
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || (ok && failure.Timeout())
}

func speaksPlainHTTP(err error) bool {
	_, is := errors.AsType[tls.RecordHeaderError](err)
	return is
}
