package pgwire

import (
	"crypto/tls"
	"net"
	"os"
	"os/user"
	"strings"
	"sync"

	"github.com/barge/barge/pgerr"
)

// Access says how the clients of a listener are let in. The zero Access asks for a
// password, except of the process's own user on a Unix socket, and turns away
// clients on other machines for want of TLS.
type Access struct {
	// Trust believes whoever a client says that it is.
	Trust bool
	// TLS is offered to TCP clients, if it is set.
	TLS *tls.Config
	// Plaintext lets clients on other machines do without TLS.
	Plaintext bool
}

// Check reports whether a listener on addr may have this access.
func (a Access) Check(addr net.Addr) error {
	if a.Trust && !IsLocal(addr) {
		return pgerr.New(pgerr.InvalidParameterValue, `trust authentication is refused on "%s", which is not a loopback address`, addr).
			WithDetail("Whoever could connect would be a superuser.").
			WithHint("Use passwords, or listen on 127.0.0.1, [::1] or a Unix socket.")
	}
	if c := a.TLS; c != nil && len(c.Certificates) == 0 && c.GetCertificate == nil && c.GetConfigForClient == nil {
		return pgerr.New(pgerr.InvalidParameterValue, "the TLS configuration has no certificate")
	}
	return nil
}

// IsLocal reports whether an address is known to be confined to this machine.
func IsLocal(addr net.Addr) bool {
	switch a := addr.(type) {
	case *net.TCPAddr:
		return a.IP.IsLoopback()
	case *net.UnixAddr, pipeAddr:
		return true
	}
	return false
}

// OSUser returns the name of the process's user, or "" if it has none.
var OSUser = sync.OnceValue(func() string {
	u, err := user.Current()
	if err != nil {
		return ""
	}
	// Windows puts a domain first.
	return u.Username[strings.LastIndexByte(u.Username, '\\')+1:]
})

// authenticate has the client prove that it may act as a role, and returns the method.
func (c *conn) authenticate(role string) (method string, err error) {
	switch {
	case c.tls == nil && !c.access.Plaintext && !IsLocal(c.nc.RemoteAddr()):
		return "", pgerr.New(pgerr.InvalidAuthorizationSpecification, "connections from other machines must use TLS").
			WithHint("Connect with sslmode=require. The server needs a certificate for that, or can be told to allow plaintext.")
	case c.access.Trust:
		return trustMethod, nil
	case c.fromOwnUser() && role == OSUser():
		return "peer", nil
	}
	return "scram-sha-256", c.checkPassword(role)
}

const trustMethod = "trust"

// fromOwnUser reports whether the kernel vouches that the client runs as this process's
// user. No other user's name proves anything: many machines have an account named
// postgres that has nothing to do with this database.
func (c *conn) fromOwnUser() bool {
	nc, ok := c.nc.(*net.UnixConn)
	return ok && askSocket(nc, func(fd int) bool { return peerIs(fd, os.Geteuid()) })
}
