package session

import (
	"errors"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/pgerr"
)

// Login is a client that has been authenticated.
type Login struct {
	// An empty User means the bootstrap role, whatever its name.
	User, Database string
	// SystemUser is the method and the identity by which it was, as in "peer:alice".
	SystemUser string
	activity.Endpoints
	Settings []Setting
}

// New starts a session in a database of e's directory, if the login's role may have one.
func New(e *engine.Engine, config *Config, client Client, login Login) (*Session, error) {
	roles := e.Roles()
	role := roles.ByID(catalog.BootstrapRole)
	if login.User != "" {
		role = roles.ByName(login.User)
		switch {
		case role == nil:
			return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, login.User)
		case !role.Login:
			return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, login.User)
		}
	}
	conn, err := e.Enter(login.Database, activity.Identity{Role: role.OID, Endpoints: login.Endpoints}, client,
		func(e *engine.Engine, others activity.Census) error {
			return checkAdmission(role, e, others)
		})
	if err != nil {
		return nil, err
	}
	return start(conn, config, client, role, login)
}

// start makes a session of a listed connection, which leaves if that fails.
func start(conn *engine.Conn, config *Config, client Client, role *catalog.Role, login Login) (*Session, error) {
	s := &Session{
		engine:     conn.Engine(),
		database:   login.Database,
		conn:       conn,
		backend:    conn.Backend(),
		client:     client,
		identity:   identity{authenticated: role.OID, systemUser: login.SystemUser},
		sendRows:   client.Rows,
		statements: map[string]*statement{},
		portals:    map[string]*portal{},
	}
	// Every script of pg_dump begins by turning this off.
	conn.LoadsDump = func() bool { return !s.settings.current.command.CheckFunctionBodies }
	s.cursors.Portals = (*boundPortals)(s)
	s.statementTime, s.statementStart = s.backend.Started, time.Now()
	if err := s.initSettings(config, role, login.Settings); err != nil {
		return nil, errors.Join(err, conn.Leave(err))
	}
	return s, nil
}

func checkAdmission(role *catalog.Role, e *engine.Engine, others activity.Census) error {
	over := func(others int, limit int32) bool { return limit >= 0 && others >= int(limit) && !role.Superuser }
	switch d := e.Database(); {
	case over(others.Role, role.ConnectionLimit):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	case d.RefusesConnections:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `database "%s" is not currently accepting connections`, d.Name)
	case !e.MayConnect(role.OID):
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied for database "%s"`, d.Name).WithDetail("User does not have CONNECT privilege.")
	case over(others.Database, d.ConnectionLimit):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for database "%s"`, d.Name)
	}
	return nil
}

// initSettings starts from the server's settings. Over them go the stored ones, from the
// most general to the most particular, and last the client's.
func (s *Session) initSettings(config *Config, role *catalog.Role, startup []Setting) error {
	v := config.values.clone()
	v.setSessionRole(personaOf(role))
	v.command.Style.Statement = &s.conn.Statement
	v.command.Style.Now = func() int64 {
		s.recent.effects.Add(1)
		return s.transactionTime
	}
	s.settings = settings{current: v, customNames: map[string]bool{}, sources: map[string]string{}}
	database := s.engine.Database().Number
	for _, level := range [...]struct {
		source         string
		database, role catalog.OID
	}{{"global", 0, 0}, {"database", database, 0}, {"user", 0, role.OID}, {"database user", database, role.OID}} {
		for _, stored := range s.roles().Defaults(level.database, level.role) {
			// What was valid when it was stored must not lock the role out now.
			if err := s.initSetting(Setting(stored), level.source, true); err != nil {
				s.notify(command.Warning, pgerr.From(err))
			}
		}
	}
	for _, setting := range startup {
		if err := s.initSetting(setting, "client", role.Superuser); err != nil {
			return err
		}
	}
	v = s.settings.current
	s.settings.pending, s.settings.committed, s.settings.initial = v, v, v
	for name := range v.custom {
		s.settings.customNames[name] = true
	}
	return v.check(s.engine)
}

func (s *Session) initSetting(setting Setting, source string, privileged bool) error {
	d, err := settable(setting.Name, anyTime)
	switch {
	case err != nil:
		return err
	case d.flags&bySuperuser != 0 && !privileged:
		return errMayNotSet(d.name)
	case d.name == sessionAuthorization:
		// As in PostgreSQL, the role that has logged in outranks it.
		return nil
	}
	next, err := s.changed(d, setting.Value)
	if err == nil {
		s.settings.current, s.settings.sources[d.name] = next, source
	}
	return err
}
