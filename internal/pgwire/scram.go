package pgwire

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/barge/barge/internal/password"
	"github.com/barge/barge/pgerr"
)

const (
	plainMechanism = "SCRAM-SHA-256"
	boundMechanism = "SCRAM-SHA-256-PLUS"
)

// passwordError refuses a login. The client is not told the reason, which would reveal
// what roles exist.
type passwordError struct {
	refusal *pgerr.Error
	reason  string
}

func (e passwordError) Error() string { return e.refusal.Error() }
func (e passwordError) Unwrap() error { return e.refusal }

// credentials returns what a role's password is checked against. If no password will
// do, it says why, and makes up credentials that look as real and as lasting.
func (s *Server) credentials(name string) (c scram.StoredCredentials, reason string) {
	mac := hmac.New(sha256.New, s.engine.Secret())
	mac.Write([]byte(name))
	made := mac.Sum(nil)
	c.Salt, c.Iters = string(made[:password.SaltBytes]), password.DefaultIterations
	// No key has this hash, for all that anyone can find.
	c.StoredKey = make([]byte, sha256.Size)

	role := s.engine.Role(name)
	if role == nil {
		return c, "the role does not exist"
	}
	v, ok := password.Parse(role.Verifier)
	if !ok {
		return c, "the role has no password"
	}
	c.Salt, c.Iters = string(v.Salt), v.Iterations
	if role.Expired(time.Now()) {
		return c, "the password has expired"
	}
	c.StoredKey, c.ServerKey = v.StoredKey, v.ServerKey
	return c, ""
}

// checkPassword runs a SCRAM exchange. The name inside it is ignored, as clients expect.
func (c *conn) checkPassword(role string) error {
	credentials, reason := c.server.credentials(role)
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return credentials, nil })
	if err != nil {
		return err
	}
	binding := c.channelBinding()
	first, err := c.offerMechanisms(binding.IsSupported())
	if err != nil {
		return err
	}
	exchange := server.NewConversationWithChannelBinding(binding)
	reply, err := exchange.Step(first)
	if err != nil {
		return scramError(reply)
	}
	if exchange.AuthzID() != "" {
		return pgerr.Unsupported("an authorization identity in SCRAM")
	}
	final, err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)})
	if err != nil {
		return err
	}
	if reply, err = exchange.Step(string(final)); err != nil && reply != scram.ErrInvalidProof {
		return scramError(reply)
	}
	if !exchange.Valid() && reason == "" {
		reason = "the password does not match"
	}
	if reason != "" {
		return passwordError{pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, role), reason}
	}
	c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	return nil
}

// channelBinding ties a password to the certificate that the client was shown. It is
// empty without TLS, and for a certificate whose signature names no hash.
func (c *conn) channelBinding() scram.ChannelBinding {
	if c.certificate == nil {
		return scram.ChannelBinding{}
	}
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{c.certificate}})
	return binding
}

// offerMechanisms returns the client's first SCRAM message.
func (c *conn) offerMechanisms(canBind bool) (string, error) {
	offered := []string{plainMechanism}
	if canBind {
		offered = []string{boundMechanism, plainMechanism}
	}
	body, err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: offered})
	if err != nil {
		return "", err
	}
	r := reader{rest: body}
	mechanism := r.name("")
	if !slices.Contains(offered, mechanism) {
		return "", pgerr.New(pgerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	var first []byte
	if size := int32(r.integer(4)); size != -1 {
		first = r.bytes(int(size))
	}
	if err := r.end(); err != nil {
		return "", err
	}
	if first == nil {
		if first, err = c.challenge(&pgproto3.AuthenticationSASLContinue{}); err != nil {
			return "", err
		}
	}
	if strings.HasPrefix(string(first), "p=") != (mechanism == boundMechanism) {
		return "", errMalformedSCRAM.WithDetail("Its use of channel binding does not suit %s.", mechanism)
	}
	return string(first), nil
}

// challenge sends a message and returns the answer, until the next read.
func (c *conn) challenge(m pgproto3.BackendMessage) ([]byte, error) {
	c.out.send(m)
	if err := c.out.flush(); err != nil {
		return nil, err
	}
	return c.in.credential()
}

var errMalformedSCRAM = pgerr.New(pgerr.ProtocolViolation, "malformed SCRAM message")

// scramError words the failure that SCRAM would send. The library's own error is left
// out, since it quotes the client's proof.
func scramError(reply string) error {
	switch reply {
	case scram.ErrServerDoesSupportChannelBinding:
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "SCRAM channel binding negotiation error").
			WithDetail("The server offered channel binding, and the client, which supports it, did not see the offer.")
	case scram.ErrChannelBindingsDontMatch:
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "SCRAM channel binding check failed")
	}
	return errMalformedSCRAM
}
