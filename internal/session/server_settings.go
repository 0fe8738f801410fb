package session

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Logging says what the log is told of a session's statements.
type Logging struct {
	// Statements is log_statement.
	Statements StatementClass
	// MinDuration is log_min_duration_statement, or negative if that is off.
	MinDuration time.Duration
}

// StatementClass is a set of statements. Each class includes those before it.
type StatementClass uint8

// The values of log_statement.
const (
	NoStatements StatementClass = iota
	Definitions
	Modifications
	AllStatements
)

// Logging returns the settings in force.
func (s *Session) Logging() Logging { return s.settings.current.logging }

// connectionSettings govern how clients are let in and kept.
func connectionSettings() []*definition {
	count := func(u unit) parser { return integer(u, 0, math.MaxInt32, nil) }
	return []*definition{
		{name: "authentication_timeout", initial: "1min", scope: atStart, parse: integer(seconds, 1, 600, nil),
			description: "How long a client has to log in."},
		{name: "superuser_reserved_connections", initial: "3", scope: atStart, parse: integer(noUnit, 0, 262143, nil),
			description: "How many of max_connections are kept for superusers."},
		{name: "client_connection_check_interval", initial: "500ms", scope: atStart, parse: count(milliseconds),
			description: "How often a socket is checked for a client that has left during a statement. 0 means never."},
		{name: "tcp_keepalives_idle", initial: "1min", scope: atStart, parse: count(seconds),
			description: "The silence after which a TCP client is probed. 0 means the system's default."},
		{name: "tcp_keepalives_interval", initial: "10s", scope: atStart, parse: count(seconds),
			description: "The time between probes. 0 means the system's default."},
		{name: "tcp_keepalives_count", initial: "6", scope: atStart, parse: count(noUnit),
			description: "The unanswered probes after which a client counts as gone. 0 means the system's default."},
	}
}

func logSettings() []*definition {
	classes := map[string]StatementClass{"ddl": Definitions, "mod": Modifications, "all": AllStatements}
	return []*definition{
		{name: "log_connections", initial: "off", scope: atStart, parse: boolean.alias("all", "on").alias("", "off"),
			description: "Whether each login is logged."},
		{name: "log_disconnections", initial: "off", scope: atStart, parse: boolean,
			description: "Whether the end of each session is logged."},
		{name: "log_statement", initial: "none", flags: bySuperuser, description: "Which statements are logged.",
			parse: enum("none", "ddl", "mod", "all").then(func(v *values, s string) { v.logging.Statements = classes[s] })},
		{name: "log_min_duration_statement", initial: "-1", flags: bySuperuser,
			description: "The time from which a statement is logged as slow. -1 means never.",
			parse:       integer(milliseconds, -1, math.MaxInt32, func(v *values, n int64) { v.logging.MinDuration = time.Duration(n) * time.Millisecond })},
	}
}

// serveSettings are the options of "barge serve", so that flags, the file and SHOW
// all know them by one name.
func serveSettings() []*definition {
	option := func(name, initial string, p parser, description string) *definition {
		return &definition{name: name, initial: initial, scope: atStart, parse: p, description: description + " Only barge serve uses it."}
	}
	sockets := option("unix_socket_directories", "", anyText, "The directories that get a Unix socket.")
	sockets.flags = confidential
	methods := enum("scram-sha-256", "trust", "md5", "password", "peer", "ident", "cert", "ldap", "gss", "pam", "radius", "oauth")
	return []*definition{
		option("port", "5432", integer(noUnit, 0, math.MaxUint16, nil), "The port of Unix sockets, and of addresses that name none."),
		option("listen_addresses", "localhost", anyText, "The TCP addresses to listen on."),
		sockets,
		option("auth", "scram-sha-256", methods.only("scram-sha-256", "trust"), "How clients prove who they are."),
		option("ssl", "off", boolean, "Whether clients are offered TLS."),
		option("ssl_cert_file", "server.crt", anyText, "The server's certificate chain."),
		option("ssl_key_file", "server.key", anyText, "The key of the server's certificate."),
		option("allow_plaintext", "off", boolean, "Whether clients on other machines may do without TLS."),
		option("log_format", "text", enum("text", "json"), "The form of the log's records."),
		option("log_level", "info", enum("debug", "info", "warn", "error").alias("warning", "warn"), "The lowest level that is logged."),
	}
}

// Text returns a defined setting as SHOW prints it.
func (c *Config) Text(name string) string { return c.values.get(lookup(name)) }

// On returns a Boolean setting.
func (c *Config) On(name string) bool { return c.Text(name) == "on" }

// Int returns an integer setting, in its own unit.
func (c *Config) Int(name string) int {
	n, _ := strconv.Atoi(lookup(name).parse.counted(c.Text(name)))
	return n
}

// Duration returns a setting that is a time.
func (c *Config) Duration(name string) time.Duration {
	return time.Duration(c.Int(name)) * time.Duration(lookup(name).parse.unit.size) * time.Microsecond
}

// ReservedConnections returns superuser_reserved_connections, or as many as leave one
// of max_connections for other roles.
func (c *Config) ReservedConnections() int {
	return min(c.Int("superuser_reserved_connections"), c.MaxConnections()-1)
}

// Is reports whether s gives a value to the named setting.
func (s Setting) Is(name string) bool { return strings.EqualFold(s.Name, name) }
