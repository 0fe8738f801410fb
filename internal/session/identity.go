package session

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/password"
	"github.com/barge/barge/pgerr"
)

// The settings that say who a session is.
const (
	sessionAuthorization = "session_authorization"
	roleSetting          = "role"
	isSuperuser          = "is_superuser"

	noRole = "none"
)

func roleSettings() []*definition {
	return []*definition{
		{name: sessionAuthorization, flags: report | identifies, parse: anyText, description: "The session's role."},
		{name: roleSetting, initial: noRole, flags: identifies, parse: anyText, description: "The current role."},
		{name: isSuperuser, initial: "off", flags: report | identifies, scope: never, parse: anyText,
			description: "Whether the current role was a superuser when it was set."},
		{name: "createrole_self_grant", flags: list, parse: stringOf(parseSelfGrant),
			description: "The options, set and inherit, with which a role is granted to the non-superuser that creates it."},
		{name: "password_encryption", initial: "scram-sha-256", parse: enum("md5", "scram-sha-256").only("scram-sha-256"),
			description: "How passwords are stored. Only scram-sha-256 is supported."},
		{name: "md5_password_warnings", initial: "on", parse: boolean, description: "Accepted for compatibility. It has no effect."},
		{name: "scram_iterations", initial: "4096", flags: report, description: "The rounds of hashing for a new password.",
			parse: integer(noUnit, 1, math.MaxInt32, func(v *values, n int64) { v.command.Hashing = password.Hashing{Iterations: int(n)} })},
	}
}

func parseSelfGrant(v *values, name, text string) (string, error) {
	words, ok := splitNames(text)
	if !ok {
		return "", invalidValue(name, text).WithDetail("List syntax is invalid.")
	}
	v.command.SelfGrant.Set, v.command.SelfGrant.Inherit = false, false
	for _, word := range words {
		switch strings.ToLower(word) {
		case "set":
			v.command.SelfGrant.Set = true
		case "inherit":
			v.command.SelfGrant.Inherit = true
		default:
			return "", invalidValue(name, text).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	return text, nil
}

// A persona is a role as it was when a setting named it. Only its id carries powers.
type persona struct {
	id        catalog.OID
	name      string
	superuser bool
}

func personaOf(r *catalog.Role) persona { return persona{r.OID, r.Name, r.Superuser} }

func (v *values) setSessionRole(p persona) {
	v.sessionRole, v.text[lookup(sessionAuthorization).index] = p, p.name
	v.setRole(persona{})
}

// setRole takes the zero persona for none.
func (v *values) setRole(p persona) {
	v.role, v.text[lookup(roleSetting).index], v.text[lookup(isSuperuser).index] = p, cmp.Or(p.name, noRole), "off"
	if cmp.Or(p, v.sessionRole).superuser {
		v.text[lookup(isSuperuser).index] = "on"
	}
}

// identity is who a session is, apart from what its settings say.
type identity struct {
	authenticated catalog.OID
	systemUser    string
	// actingAs, unless zero, overrides the settings.
	actingAs catalog.OID
	// resolved is kept for as long as what it was computed from is the same.
	resolved resolved
}

type resolved struct {
	values *values
	role   catalog.OID
	roles  catalog.Roles

	settings *command.Settings
}

func (s *Session) roles() catalog.Roles {
	if s.txn != nil {
		return s.txn.Roles()
	}
	return s.engine.Roles()
}

func (h *host) CurrentRole() catalog.OID { return cmp.Or(h.actingAs, h.OuterRole()) }

func (h *host) OuterRole() catalog.OID {
	return cmp.Or(h.settings.current.role.id, h.settings.current.sessionRole.id)
}

func (h *host) SessionRole() catalog.OID { return h.settings.current.sessionRole.id }
func (h *host) SystemUser() string       { return h.systemUser }

func (h *host) ActAs(role catalog.OID) (restore func()) {
	before := h.actingAs
	h.actingAs = role
	return func() { h.actingAs = before }
}

func (s *Session) isSuperuser() bool { return s.roles().IsSuperuser((*host)(s).CurrentRole()) }

// commandSettings returns the settings with the current role's name in the search path.
func (s *Session) commandSettings() *command.Settings {
	now := resolved{s.settings.current, (*host)(s).CurrentRole(), s.roles(), s.resolved.settings}
	if now == s.resolved {
		return now.settings
	}
	settings := now.values.command
	settings.SearchPath = make([]string, 0, len(settings.SearchPath))
	for _, schema := range now.values.command.SearchPath {
		if schema == "$user" {
			// The system schema is not the own schema of a role with its name.
			if schema = now.roles.Name(now.role); schema == catalog.BargeSchemaName {
				continue
			}
		}
		settings.SearchPath = append(settings.SearchPath, schema)
	}
	if now.values != s.resolved.values || !slices.Equal(settings.SearchPath, now.settings.SearchPath) {
		now.settings = &settings
	}
	s.resolved = now
	return now.settings
}

func errMayNotSet(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, name)
}

// changeable finds a setting that the current role may set or reset.
func (s *Session) changeable(name string) (*definition, error) {
	d, err := settable(name, anyTime)
	switch {
	case err != nil:
		return nil, err
	case d.flags&bySuperuser != 0 && !s.isSuperuser():
		return nil, errMayNotSet(d.name)
	case d.flags&identifies != 0 && s.actingAs != 0:
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, d.name)
	}
	return d, nil
}

func (s *Session) checkReadable(d *definition) error {
	if d.flags&confidential != 0 && !s.roles().HasPrivilegesOf((*host)(s).CurrentRole(), catalog.ReadAllSettingsRole) {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to examine "%s"`, d.name).
			WithDetail(`Only roles with privileges of the "pg_read_all_settings" role may examine this parameter.`)
	}
	return nil
}

// lists reports whether SHOW ALL and pg_settings have a setting.
func (s *Session) lists(d *definition) bool {
	return d.flags&identifies == 0 && s.checkReadable(d) == nil
}

// become assigns role or session_authorization, if the session is entitled to the value.
func (s *Session) become(v *values, d *definition, name string) error {
	if d.name == roleSetting && name == noRole {
		v.setRole(persona{})
		return nil
	}
	roles := s.roles()
	switch r := roles.ByName(name); {
	case r == nil:
		return pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
	case d.name == roleSetting && roles.CanSet(v.sessionRole.id, r.OID):
		v.setRole(personaOf(r))
	case d.name == roleSetting:
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, name)
	case r.OID == s.authenticated || roles.IsSuperuser(s.authenticated):
		v.setSessionRole(personaOf(r))
	default:
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, name)
	}
	return nil
}
