package pgwire

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/pgerr"
)

// tryLogin returns the SQLSTATE and message of a refusal, or else the value of system_user.
func tryLogin(t *testing.T, addr net.Addr, options string) string {
	t.Helper()
	host, port, err := net.SplitHostPort(addr.String())
	if addr.Network() == "unix" {
		host, port, err = filepath.Dir(addr.String()), "5432", nil
	}
	must(t, err)
	conn, err := pgconn.Connect(t.Context(), fmt.Sprintf("host=%s port=%s dbname=postgres sslmode=disable password=unset %s", host, port, options))
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code + " " + e.Message + e.Detail
	}
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), "select system_user").ReadAll()
	must(t, err)
	return string(results[0].Rows[0][0])
}

func checkLogins(t *testing.T, addr net.Addr, wants map[string]string) {
	t.Helper()
	for options, want := range wants {
		if got := tryLogin(t, addr, options); got != want {
			t.Errorf("%s: got %q, want %q", options, got, want)
		}
	}
}

func wrongPassword(role string) string {
	return `28P01 password authentication failed for user "` + role + `"`
}

func serverWithAlice(t *testing.T) *Server {
	s := newTestServer(t)
	dialRaw(t, s).login().query("create user alice password 'right'", "CommandComplete CREATE ROLE")
	return s
}

func TestPasswords(t *testing.T) {
	s := serverWithAlice(t)
	long := strings.Repeat("n", 63)
	dialRaw(t, s).login().query(`create user expired password 'right' valid until '2001-01-01';
		create user valid password 'right' valid until 'infinity'; create role closed password 'right';
		create user wide password U&'a\00A0e\0301'; create user `+long+` password 'right'`, "CommandComplete")
	checkLogins(t, serveOn(t, s, loopback(t), Access{}), map[string]string{
		"user=alice password=right":                          "scram-sha-256:alice",
		"user=alice password=right max_protocol_version=3.2": "scram-sha-256:alice",
		"user=valid password=right":                          "scram-sha-256:valid",
		"user=wide password='a \u00e9'":                      "scram-sha-256:wide",
		"user=" + long + "xx password=right":                 "scram-sha-256:" + long,
		"user=alice password=wrong":                          wrongPassword("alice"),
		"user=alice password=''":                             wrongPassword("alice"),
		"user=alice dbname=missing":                          wrongPassword("alice"),
		"user=expired password=right":                        wrongPassword("expired"),
		"user=missing password=right":                        wrongPassword("missing"),
		"user=postgres password=''":                          wrongPassword("postgres"),
		"user=closed password=wrong":                         wrongPassword("closed"),
		"user=closed password=right":                         `28000 role "closed" is not permitted to log in`,
	})
}

func TestMadeUpSaltsOutliveARestart(t *testing.T) {
	dir := t.TempDir()
	salts := func(dir string) (first, second string) {
		e, err := engine.Open(engine.Options{Dir: dir})
		must(t, err)
		defer e.Close()
		a, _ := (&Server{engine: e}).credentials("a")
		b, _ := (&Server{engine: e}).credentials("b")
		return a.Salt, b.Salt
	}
	a, b := salts(dir)
	again, _ := salts(dir)
	elsewhere, _ := salts("")
	if len(a) != 16 || a != again || a == b || a == elsewhere {
		t.Errorf("salt %x, after a restart %x, of another name %x, on another server %x", a, again, b, elsewhere)
	}
}

func TestBadSCRAM(t *testing.T) {
	addr := serveOn(t, serverWithAlice(t), loopback(t), Access{})
	initial := func(mechanism, data string) pgproto3.FrontendMessage {
		return &pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: []byte(data)}
	}
	good := initial(plainMechanism, "n,,n=,r=abc")
	for _, test := range []struct {
		code     string
		messages []pgproto3.FrontendMessage
	}{
		{"08P01", []pgproto3.FrontendMessage{&pgproto3.Query{String: "select 1"}}},
		{"08P01", []pgproto3.FrontendMessage{&pgproto3.PasswordMessage{Password: "right"}}},
		{"08P01", []pgproto3.FrontendMessage{initial(boundMechanism, "p=tls-server-end-point,,n=,r=abc")}},
		{"08P01", []pgproto3.FrontendMessage{initial(plainMechanism, "p=tls-server-end-point,,n=,r=abc")}},
		{"08P01", []pgproto3.FrontendMessage{initial(plainMechanism, "nonsense")}},
		{"08P01", []pgproto3.FrontendMessage{initial(plainMechanism, "n,,n=,r="+strings.Repeat("x", maxSmallMessage))}},
		{"0A000", []pgproto3.FrontendMessage{initial(plainMechanism, "n,a=postgres,n=,r=abc")}},
		{"08P01", []pgproto3.FrontendMessage{good, &pgproto3.SASLResponse{}}},
		{"08P01", []pgproto3.FrontendMessage{good, &pgproto3.SASLResponse{Data: []byte("c=biws,r=abc,p=AAAA")}}},
		{"28000", []pgproto3.FrontendMessage{good, &pgproto3.SASLResponse{Data: []byte("c=eSws,r=abc,p=AAAA")}}},
	} {
		c := dialAddr(t, addr)
		c.send(startupMessage("user", "alice"))
		c.expect("AuthenticationSASL")
		c.send(test.messages...)
		c.expect("ErrorResponse FATAL "+test.code, "EOF")
	}
	checkLogins(t, addr, map[string]string{"user=alice password=right": "scram-sha-256:alice"})
}

func TestPeerGetsInOnlyAsItself(t *testing.T) {
	me := OSUser()
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" || me == "" {
		t.Skip("no peer credentials")
	}
	s := serverWithAlice(t)
	must(t, s.engine.EnsureSuperuser(t.Context(), me, ""))
	l, err := net.Listen("unix", filepath.Join(t.TempDir(), ".s.PGSQL.5432"))
	must(t, err)
	addr := serveOn(t, s, l, Access{})
	checkLogins(t, addr, map[string]string{
		"user=" + me:                "peer:" + me,
		"user=alice":                wrongPassword("alice"),
		"user=alice password=right": "scram-sha-256:alice",
	})
	checkLogins(t, serveOn(t, s, loopback(t), Access{}), map[string]string{"user=" + me: wrongPassword(me)})
	if askSocket(dialAddr(t, addr).nc, func(fd int) bool { return peerIs(fd, os.Geteuid()+1) }) {
		t.Error("the peer passes for another user")
	}
}

func testTLS(t *testing.T) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
}

// faraway is a listener on loopback that says that it and its clients are elsewhere.
type faraway struct{ net.Listener }

type farConn struct{ net.Conn }

var farAddr = &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 5432}

func (faraway) Addr() net.Addr       { return farAddr }
func (farConn) RemoteAddr() net.Addr { return farAddr }

func (l faraway) Accept() (net.Conn, error) {
	nc, err := l.Listener.Accept()
	return farConn{nc}, err
}

func TestOtherMachines(t *testing.T) {
	s, config := serverWithAlice(t), testTLS(t)
	if err := s.Serve(faraway{loopback(t)}, Access{Trust: true}); pgerr.CodeOf(err) != pgerr.InvalidParameterValue {
		t.Errorf("trust: %v", err)
	}
	if err := s.Serve(loopback(t), Access{TLS: &tls.Config{}}); pgerr.CodeOf(err) != pgerr.InvalidParameterValue {
		t.Errorf("no certificate: %v", err)
	}
	far := func(access Access) net.Addr {
		l := loopback(t)
		serveOn(t, s, faraway{l}, access)
		return l.Addr()
	}
	const alice, in, needsTLS = "user=alice password=right", "scram-sha-256:alice", "28000 connections from other machines must use TLS"
	checkLogins(t, far(Access{}), map[string]string{alice: needsTLS})
	checkLogins(t, far(Access{Plaintext: true}), map[string]string{alice: in})
	indirect := &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return config, nil }}
	for _, config := range []*tls.Config{config, indirect} {
		checkLogins(t, far(Access{TLS: config}), map[string]string{
			alice: needsTLS,
			alice + " sslmode=require channel_binding=disable":                       in,
			alice + " sslmode=require channel_binding=require":                       in,
			alice + " sslmode=require channel_binding=require sslnegotiation=direct": in,
			"user=alice sslmode=require channel_binding=require":                     wrongPassword("alice"),
		})
	}
}

// secure makes the handshake, after an SSLRequest unless it is to be direct.
func (c *rawClient) secure(direct bool, protocols ...string) *rawClient {
	c.t.Helper()
	if !direct {
		c.send(&pgproto3.SSLRequest{})
		var reply [1]byte
		if _, err := io.ReadFull(c.nc, reply[:]); err != nil || reply[0] != 'S' {
			c.t.Fatalf("got %q, %v", reply, err)
		}
	}
	return newRawClient(c.t, tls.Client(c.nc, &tls.Config{InsecureSkipVerify: true, NextProtos: protocols}))
}

func TestTLSNegotiation(t *testing.T) {
	addr := serveOn(t, serverWithAlice(t), loopback(t), Access{TLS: testTLS(t)})
	c := dialAddr(t, addr)
	c.send(&pgproto3.SSLRequest{}, startupMessage())
	c.expect("ErrorResponse FATAL 08P01 received unencrypted data after SSL request", "EOF")

	c = dialAddr(t, addr).secure(true)
	if replies := c.until("EOF"); len(replies) != 1 {
		t.Errorf("direct TLS without ALPN: %q", replies)
	}
	if err := dialAddr(t, addr).secure(false, "h2").nc.(*tls.Conn).Handshake(); err == nil {
		t.Error("a client of another protocol was accepted")
	}

	// The offer of channel binding did not reach this client.
	c = dialAddr(t, addr).secure(false)
	c.send(startupMessage("user", "alice"), &pgproto3.SASLInitialResponse{AuthMechanism: plainMechanism, Data: []byte("y,,n=,r=abc")})
	c.expect("ErrorResponse FATAL 28000 SCRAM channel binding negotiation error", "EOF")
}

func TestCancelAndShutdownOverTLS(t *testing.T) {
	s := newTestServer(t)
	addr := serveOn(t, s, loopback(t), Access{Trust: true, TLS: testTLS(t)})
	c := dialAddr(t, addr).secure(false).login()
	for _, direct := range []bool{false, true} {
		c.send(&pgproto3.Query{String: endless})
		c.expect("NoticeResponse")
		dialAddr(t, addr).secure(direct, alpnProtocol).cancel(c.key)
		c.expect("ErrorResponse ERROR 57014", "ReadyForQuery I")
	}
	s.Close()
	c.expect("ErrorResponse FATAL 57P01", "EOF")
}
