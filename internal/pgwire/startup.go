package pgwire

import (
	"cmp"
	"encoding/binary"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// The first word of a startup packet is a protocol version or one of these.
const (
	cancelCode = 1234<<16 | 5678
	sslCode    = 1234<<16 | 5679
	gssCode    = 1234<<16 | 5680
)

// startup starts the session, unless the connection carries a cancel request.
func (c *conn) startup() error {
	timeout := time.AfterFunc(c.server.config.Settings.Duration("authentication_timeout"), work.Contained(func() { c.end(errLoginTimeout) }))
	defer timeout.Stop()
	if err := c.acceptDirectTLS(); err != nil {
		return err
	}
	asked := map[uint32]bool{}
	for {
		packet, err := c.in.packet()
		if err != nil {
			return err
		}
		switch code := binary.BigEndian.Uint32(packet); {
		case code == cancelCode:
			c.server.cancel(packet)
			return nil
		case (code == sslCode || code == gssCode) && !asked[code]:
			asked[code] = true
			if err := c.answerEncryptionRequest(code == sslCode && c.canEncrypt()); err != nil {
				return err
			}
		case code>>16 != 3:
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0", code>>16, code&0xffff)
		default:
			return c.greet(code, string(packet[lengthSize:]))
		}
	}
}

// cancel acts on a cancel request. The sender learns nothing of the outcome.
func (s *Server) cancel(packet []byte) {
	var m pgproto3.CancelRequest
	if m.Decode(packet) == nil {
		s.engine.Backends().Cancel(int32(m.ProcessID), m.SecretKey)
	}
}

func (c *conn) greet(version uint32, fields string) error {
	p, err := parseStartup(fields)
	if err != nil {
		return err
	}
	if version != pgproto3.ProtocolVersion30 || len(p.extensions) > 0 {
		// Despite its name, the field holds the whole version number.
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: p.extensions})
	}
	// In process, no name stands for the bootstrap role.
	if p.user == "" && !c.inProcess() {
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	c.user, c.database = datum.ClipName(p.user), datum.ClipName(cmp.Or(p.database, p.user))
	method, err := c.authenticate(c.user)
	if err != nil {
		return err
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	if err := c.startSession(method, p.settings); err != nil {
		return err
	}
	c.server.lobby.leave(c)
	c.logLogin(method)
	c.reportSettings()
	backend := c.session.Backend()
	c.out.send(&pgproto3.BackendKeyData{ProcessID: uint32(backend.ProcessID), SecretKey: backend.Secret[:]})
	c.ready()
	return nil
}

// startSession takes a slot, which the session has for as long as it exists.
func (c *conn) startSession(method string, settings []session.Setting) (err error) {
	s := c.server
	role := s.engine.Role(c.user)
	if err := s.slots.take(c.user == "" || role != nil && role.Superuser); err != nil {
		return err
	}
	defer func() {
		if c.session == nil {
			s.slots.release()
		}
	}()
	login := session.Login{User: c.user, Database: c.database, Settings: settings}
	if !c.inProcess() {
		login.Remote, login.Local = c.nc.RemoteAddr(), c.nc.LocalAddr()
	}
	if c.tls != nil {
		login.TLS = new(c.tls.ConnectionState())
	}
	if method != trustMethod {
		login.SystemUser = method + ":" + c.user
	}
	c.session, err = session.New(s.engine, s.config.Settings, c, login)
	return err
}

type startupParams struct {
	user, database string
	settings       []session.Setting
	// extensions are the protocol extensions asked for. None is supported.
	extensions []string
}

// parseStartup reads pairs of strings that end in NUL, followed by one more NUL.
func parseStartup(fields string) (*startupParams, error) {
	p := &startupParams{}
	var options string
	for fields != "\x00" {
		name, rest, _ := strings.Cut(fields, "\x00")
		value, rest, ok := strings.Cut(rest, "\x00")
		if !ok || name == "" {
			return nil, pgerr.New(pgerr.ProtocolViolation, "invalid startup packet layout: expected terminator as last byte")
		}
		switch fields = rest; {
		case name == "user":
			p.user = value
		case name == "database":
			p.database = value
		case name == "options":
			options = value
		case name == "replication":
			if on, ok := datum.ParseBool(value); on || !ok {
				return nil, pgerr.Unsupported("replication")
			}
		case strings.HasPrefix(name, "_pq_."):
			p.extensions = append(p.extensions, name)
		default:
			p.settings = append(p.settings, session.Setting{Name: name, Value: value})
		}
	}
	settings, err := parseOptions(options)
	p.settings = append(settings, p.settings...)
	return p, err
}

// parseOptions reads the settings in "-c name=value --name=value".
func parseOptions(options string) ([]session.Setting, error) {
	var settings []session.Setting
	for args := splitOptions(options); len(args) > 0; args = args[1:] {
		arg := args[0]
		switch {
		case arg == "-c" && len(args) > 1:
			args = args[1:]
			arg = args[0]
		case len(arg) > 2 && (arg[:2] == "-c" || arg[:2] == "--"):
			arg = arg[2:]
		default:
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", arg).
				WithHint("Write each option as -c name=value.")
		}
		setting, err := session.ParseSetting(arg)
		if err != nil {
			return nil, err
		}
		settings = append(settings, setting)
	}
	return settings, nil
}

// splitOptions splits at white space. A backslash quotes the next character.
func splitOptions(options string) []string {
	var args []string
	var arg []byte
	for i := 0; i <= len(options); i++ {
		switch {
		case i == len(options) || strings.IndexByte(" \t\n\r\f\v", options[i]) >= 0:
			if len(arg) > 0 {
				args, arg = append(args, string(arg)), nil
			}
		case options[i] == '\\' && i+1 < len(options):
			i++
			fallthrough
		default:
			arg = append(arg, options[i])
		}
	}
	return args
}
