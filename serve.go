package barge

import (
	"context"
	"crypto/tls"
	"net"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/password"
	"github.com/barge/barge/internal/pgwire"
)

// ServeOption configures [DB.Serve].
type ServeOption func(*serveOptions)

type serveOptions struct{ pgwire.Access }

// WithTrust lets every client in as the role that it names, without a password. Serve
// refuses it unless the listener is on a loopback address or a Unix socket.
func WithTrust() ServeOption { return func(o *serveOptions) { o.Trust = true } }

// WithTLS offers TLS to TCP clients. Give Serve a plain listener, since most clients
// ask for TLS only after they have connected.
func WithTLS(config *tls.Config) ServeOption { return func(o *serveOptions) { o.TLS = config } }

// WithPlaintext lets clients on other machines connect without TLS. Their passwords
// are not sent, but their statements and rows can be read and changed on the way.
func WithPlaintext() ServeOption { return func(o *serveOptions) { o.Plaintext = true } }

// Serve accepts PostgreSQL clients until [DB.Close], and then returns nil. It closes the
// listener, and may be called for several listeners at once.
//
// Clients need a role's password, which [WithSuperuser] or CREATE ROLE sets, and those on
// other machines need [WithTLS] too. On a Unix socket under Linux or macOS, this process's
// OS user gets in as the role of the same name without a password.
func (db *DB) Serve(l net.Listener, opts ...ServeOption) error {
	var o serveOptions
	for _, opt := range opts {
		opt(&o)
	}
	return db.server.Serve(l, o.Access)
}

type superuser struct{ name, password string }

// WithSuperuser creates a superuser, unless a role has that name already, and gives the
// role a password unless that is empty. In-process connections need none.
func WithSuperuser(name, password string) Option {
	return func(o *options) { o.superusers = append(o.superusers, superuser{name, password}) }
}

func (u superuser) ensure(e *engine.Engine) (err error) {
	var verifier string
	if u.password != "" && !u.inForce(e) {
		if verifier, err = password.Verifier(u.password); err != nil {
			return err
		}
	}
	return e.EnsureSuperuser(context.Background(), u.name, verifier)
}

// inForce spares an unchanged password a commit and a new salt.
func (u superuser) inForce(e *engine.Engine) (same bool) {
	if role := e.Role(u.name); role != nil {
		if v, ok := password.Parse(role.Verifier); ok {
			same, _ = v.Matches(context.Background(), u.password) // Only its context can fail it.
		}
	}
	return same
}
