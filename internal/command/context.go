// Package command prepares and runs statements within a transaction: queries,
// the statements that load tables, DDL and the other utilities.
//
// Everything here runs on the goroutine of one session, apart from the workers
// that a statement starts and waits for. A statement takes its table locks, then
// its snapshot, then its write id. The only mutex, that of the turnstile of a COPY, is a leaf.
package command

import (
	"context"
	"io"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/password"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sysview"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Context is what a session gives each statement.
type Context struct {
	Txn     *engine.Txn
	Session Session
	// Routines and Cursors last as long as the session.
	Routines *Routines
	Cursors  *Cursors
	// Settings does not change while a statement runs.
	Settings *Settings
	// ReadOnly refuses writes to anything but temporary tables.
	ReadOnly bool
	// TransactionTime and StatementTime are timestamptz values.
	TransactionTime, StatementTime int64
}

// Memory returns the session's account.
func (c *Context) Memory() *mem.Account { return c.Txn.Backend().Memory }

// Settings are the settings that commands obey. A change makes a new value.
type Settings struct {
	// SearchPath has "$user" replaced by the current role's name.
	SearchPath          []string
	Style               *datum.Style
	DefaultMethod       string
	DefaultCompression  tableam.Compression
	CheckFunctionBodies bool
	// Replica is set if session_replication_role is replica.
	Replica bool
	Hashing password.Hashing
	// SelfGrant is createrole_self_grant.
	SelfGrant struct{ Set, Inherit bool }
	// Workers is the most goroutines that one statement uses, at least 1.
	Workers int
	// Retention is incremental_retention.
	Retention time.Duration
}

// Severity is the level of a notice, as the protocol spells it.
type Severity string

// The levels of the notices that commands send.
const (
	Info    Severity = "INFO"
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Session is the connection that a statement runs on.
type Session interface {
	ir.Session
	sysview.Session
	// OuterRole is what the current role would be without ActAs.
	OuterRole() catalog.OID
	// ActAs makes a role the current one until restore is called. Meanwhile neither role nor
	// session_authorization can be set. Statements that run so need a new Context.
	ActAs(role catalog.OID) (restore func())
	Notify(Severity, *pgerr.Error)
	// RequireOwnTransaction fails with 25001 inside a transaction block, a query
	// of several statements or a function. Otherwise the transaction commits as
	// soon as the statement ends.
	RequireOwnTransaction(statement string) error
	// Prepare keeps a statement under its name, and Prepared finds one or returns nil.
	Prepare(context.Context, *ir.Prepare) error
	Prepared(name string) *ir.Prepare
	// RequireBlock fails with 25P01 where the transaction would end with the statement.
	RequireBlock(statement string) error
	// CopyIn asks the client for the data of COPY FROM STDIN. The reader may be
	// used by one goroutine at a time, any of them, until the statement ends. It
	// ends with io.EOF, or with 57014 if the client gives up.
	CopyIn(columns int, binary bool) (io.Reader, error)
	// CopyOut starts COPY TO STDOUT. Each Write is one message, and Close ends
	// the data. After an error, Close is not called.
	CopyOut(columns int, binary bool) (io.WriteCloser, error)

	RoutineSession
}

// RoutineSession is what functions and procedures need of their session.
type RoutineSession interface {
	// Context describes the session as it is now. It returns the same value until
	// something in it has changed.
	Context() *Context
	// BeginQuery fixes the modes and the snapshot of the transaction, unless an
	// earlier query has.
	BeginQuery(ctx context.Context) error
	// Control runs a statement that acts on the session but not on its transaction.
	Control(ctx context.Context, s ir.Statement, emit func(*vector.Batch) error) error
	// SettingOf checks a SET clause, and returns the setting that it makes.
	SettingOf(*ir.Set) (catalog.Setting, error)
	// MayStore fails unless the current role may add a setting to those of a function, a
	// role or a database, or remove it.
	MayStore(name string) error
	// WithSettings has some settings in force while body runs.
	WithSettings(settings []catalog.Setting, body func() error) error
	// Confined is WithSettings, but undoes whatever body sets.
	Confined(settings []catalog.Setting, body func() error) error
	// Subtransaction runs body after a savepoint, and rolls back to that if it fails.
	Subtransaction(ctx context.Context, body func() error) error
	// EndTransaction commits or rolls back and begins the next transaction. It fails
	// with 2D000 unless the running statement is the whole of its transaction.
	EndTransaction(ctx context.Context, end *ir.End) error
}

// schema returns the catalog as the current role sees it, under the search path.
func (c *Context) schema() *catalog.Scope {
	s := c.Txn.Scope(c.Settings.SearchPath)
	s.Role = c.Session.CurrentRole()
	return s
}

// catalogVersion is schema().Version() with no allocation.
func (c *Context) catalogVersion() uint64 {
	s := c.Txn.Scope(c.Settings.SearchPath)
	s.Role = c.Session.CurrentRole()
	return s.Version()
}

// catalog is schema for those who only read.
func (c *Context) catalog() catalog.Resolver { return c.schema() }
