package pgwire

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/barge/barge/pgerr"
)

// The log never holds a value that a client has sent or stored: statements lose their
// constants, and parameters and the details of errors are left out.

// log writes a record about this connection.
func (c *conn) log(level slog.Level, message string, args ...any) {
	logger := c.server.config.Logger
	if !logger.Enabled(c.ctx, level) {
		return
	}
	client := "local"
	if addr := c.nc.RemoteAddr(); addr != nil && addr.Network() != "unix" {
		client = addr.String()
	}
	who := []any{"client", client}
	if c.user != "" {
		who = append(who, "user", c.user, "database", c.database)
	}
	if c.session != nil {
		who = append(who, "pid", c.session.Backend().ProcessID)
	}
	logger.Log(c.ctx, level, message, append(who, args...)...)
}

// levelIf lets what was not asked for be seen when debugging.
func levelIf(wanted bool) slog.Level {
	if wanted {
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

func (c *conn) logLogin(method string) {
	c.log(levelIf(c.server.config.Settings.On("log_connections")), "connection authorized", "method", method, "tls", c.tls != nil)
}

// logEnd records why a connection has ended, which is nil if the client chose to.
func (c *conn) logEnd(err error) {
	switch {
	case c.session == nil && (err == nil || errors.Is(err, errConnectionLost) || errors.Is(err, errShutdown)):
		// Cancel requests, probes of the port, and psql going to ask for a password.
	case c.session == nil:
		c.logError(slog.LevelWarn, "connection refused", err)
	case err == nil || errors.Is(err, errShutdown):
		c.log(levelIf(c.server.config.Settings.On("log_disconnections")), "connection closed")
	default:
		c.logError(slog.LevelInfo, "connection ended", err)
	}
}

// tellingClasses are the classes of SQLSTATE whose messages name objects and quote no values.
var tellingClasses = []pgerr.Code{"08", "0A", "23", "25", "26", "28", "2B", "34", "3D", "3F", "40", "42", "53", "54", "55", "57", "58"}

// logError lowers the level in process, where the program has the error in hand.
func (c *conn) logError(level slog.Level, message string, err error, args ...any) {
	e := pgerr.From(err)
	args = append(args, "sqlstate", string(e.Code))
	if c.inProcess() {
		level = slog.LevelDebug
	}
	switch {
	case e.Code == pgerr.InternalError || e.Code == pgerr.DataCorrupted:
		level, args = slog.LevelError, append(args, "error", e.Message, "detail", e.Detail)
	case e.Code != pgerr.SyntaxError && len(e.Code) > 2 && slices.Contains(tellingClasses, e.Code[:2]):
		args = append(args, "error", e.Message)
	}
	if refused, ok := errors.AsType[passwordError](err); ok {
		args = append(args, "reason", refused.reason)
	}
	c.log(level, message, args...)
}
