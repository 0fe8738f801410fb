package pgwire

import (
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
)

// The log never holds a value that a client has sent or stored: statements lose their
// constants, and parameters and the details of errors are left out.

const (
	// maxLoggedText bounds a statement in the log.
	maxLoggedText = 4096
	// maxFailedText bounds the failed statements that are worth parsing again.
	maxFailedText = 64 << 10
)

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

// isTelling also excludes what came from inside a function or a COPY, where the user's own
// code may have worded it.
func isTelling(e *pgerr.Error) bool {
	return e.Where == "" && e.Code != pgerr.SyntaxError && len(e.Code) > 2 && slices.Contains(tellingClasses, e.Code[:2])
}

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
	case isTelling(e):
		args = append(args, "error", e.Message)
	}
	if refused, ok := errors.AsType[passwordError](err); ok {
		args = append(args, "reason", refused.reason)
	}
	c.log(level, message, args...)
}

// failedText puts off its work until a record is written.
type failedText string

// LogValue leaves out a statement that does not parse, in which a mistyped password
// cannot be told from a name.
func (t failedText) LogValue() slog.Value {
	if len(t) > maxFailedText {
		return slog.GroupValue()
	}
	if _, err := parse.Parse(string(t)); err != nil {
		return slog.GroupValue()
	}
	return slog.StringValue(parse.Redact(string(t), maxLoggedText))
}

func (c *conn) logFailure(err error) {
	c.logError(slog.LevelInfo, "statement failed", err, "statement", failedText(c.session.Statement()))
}

// logged runs a Query or an Execute, and logs it if the settings ask for that.
func (c *conn) logged(run func() error) error {
	settings := c.session.Logging()
	if settings.Statements == session.NoStatements && settings.MinDuration < 0 {
		return run()
	}
	start := time.Now()
	if err := run(); err != nil {
		return err
	}
	took, text := time.Since(start), c.session.Statement()
	if 0 <= settings.MinDuration && settings.MinDuration <= took || inClass(text, settings.Statements) {
		c.log(slog.LevelInfo, "statement", "statement", parse.Redact(text, maxLoggedText), "duration_ms", float64(took.Microseconds())/1000)
	}
	return nil
}

// inClass goes by the keywords that start a statement, or one nested in it.
func inClass(sql string, class session.StatementClass) bool {
	if class == session.NoStatements || class == session.AllStatements {
		return class == session.AllStatements
	}
	first, nested := true, false
	for _, t := range parse.Tokens(sql) {
		defines := first && t.Is("create", "alter", "drop", "comment", "grant", "revoke", "reassign", "refresh")
		modifies := (first || nested) && t.Is("insert", "update", "delete", "merge", "truncate", "copy")
		if defines || modifies && class == session.Modifications {
			return true
		}
		first, nested = t.Is(";"), t.Is("(", ")", "analyze")
	}
	return false
}
