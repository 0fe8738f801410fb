package pgwire

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"

	"github.com/barge/barge/pgerr"
)

const (
	// handshakeRecord starts a TLS handshake. No startup packet is long enough to
	// start with it.
	handshakeRecord = 0x16
	alpnProtocol    = "postgresql"
)

// canEncrypt reports whether TLS could begin now. A Unix socket has no use for it.
func (c *conn) canEncrypt() bool {
	_, unix := c.nc.(*net.UnixConn)
	return c.access.TLS != nil && c.tls == nil && !unix
}

// acceptDirectTLS serves a client that opens with a handshake and no SSLRequest.
func (c *conn) acceptDirectTLS() error {
	switch first, err := c.in.r.Peek(1); {
	case err != nil:
		return errConnectionLost
	case first[0] != handshakeRecord:
		return nil
	case !c.canEncrypt():
		return c.mute(pgerr.New(pgerr.ProtocolViolation, "received a TLS handshake, but TLS is not offered"))
	}
	hello, err := c.in.take(c.in.r.Buffered())
	if err != nil {
		return err
	}
	if err := c.handshake(io.MultiReader(bytes.NewReader(bytes.Clone(hello)), c.nc)); err != nil {
		return err
	}
	// Without it, the client may have been led here while meaning to speak to some
	// other service that has the same certificate.
	if c.tls.ConnectionState().NegotiatedProtocol != alpnProtocol {
		return c.mute(pgerr.New(pgerr.ProtocolViolation, "received direct SSL connection request without ALPN protocol negotiation extension"))
	}
	return nil
}

// answerEncryptionRequest replies to an SSLRequest or a GSSENCRequest.
func (c *conn) answerEncryptionRequest(accept bool) error {
	answer := byte('N')
	if accept {
		// Anyone on the way could have added these bytes.
		if c.in.r.Buffered() > 0 {
			return pgerr.New(pgerr.ProtocolViolation, "received unencrypted data after SSL request")
		}
		answer = 'S'
	}
	c.out.buf = append(c.out.buf, answer)
	if err := c.out.flush(); err != nil || !accept {
		return err
	}
	return c.handshake(c.nc)
}

// handshake reads TLS records from r, and moves the connection's messages into them.
func (c *conn) handshake(r io.Reader) error {
	tc := tls.Server(transport{c.nc, r}, c.tlsConfig(c.access.TLS))
	if err := tc.Handshake(); err != nil {
		return c.mute(pgerr.New(pgerr.ProtocolViolation, "could not accept SSL connection: %w", err))
	}
	c.tls, c.out.nc = tc, tc
	c.in.r.Reset(tc)
	return nil
}

// transport lies under TLS, which cannot write again after a write has timed out.
type transport struct {
	net.Conn
	r io.Reader
}

func (t transport) Read(p []byte) (int, error)  { return t.r.Read(p) }
func (t transport) Write(p []byte) (int, error) { return write(t.Conn, p) }

// tlsConfig adapts a configuration to one connection, which must learn the certificate
// that it shows. A resumed session would show none.
func (c *conn) tlsConfig(base *tls.Config) *tls.Config {
	config := base.Clone()
	config.NextProtos, config.SessionTicketsDisabled, config.Certificates = []string{alpnProtocol}, true, nil
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		chosen, err := chooseCertificate(base, hello)
		if err != nil {
			return nil, err
		}
		if c.certificate = chosen.Leaf; c.certificate == nil {
			c.certificate, err = x509.ParseCertificate(chosen.Certificate[0])
		}
		return chosen, err
	}
	if base.GetConfigForClient != nil {
		config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			other, err := base.GetConfigForClient(hello)
			if other == nil || err != nil {
				return nil, err
			}
			return c.tlsConfig(other), nil
		}
	}
	return config
}

// chooseCertificate follows the rules that tls.Config documents.
func chooseCertificate(config *tls.Config, hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if config.GetCertificate != nil && (len(config.Certificates) == 0 || hello.ServerName != "") {
		if chosen, err := config.GetCertificate(hello); chosen != nil || err != nil {
			return chosen, err
		}
	}
	if len(config.Certificates) == 0 {
		return nil, errors.New("no certificate is configured")
	}
	for i := range config.Certificates {
		if hello.SupportsCertificate(&config.Certificates[i]) == nil {
			return &config.Certificates[i], nil
		}
	}
	return &config.Certificates[0], nil
}
