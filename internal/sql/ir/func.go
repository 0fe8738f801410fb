package ir

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Func is one overload of a built-in function, operator, cast or aggregate.
// Exactly one of Kernel, Generator, Accumulator and Window is set.
type Func struct {
	Name   string
	Syntax Syntax
	// Of is the operator under AnySyntax or AllSyntax, which have no kernel of their
	// own, or the function under VariadicSyntax.
	Of *Func
	// Extension, if set, must have been created for the function to be seen.
	Extension string
	// Args are the parameter types. systype.Any takes every type as it is, and
	// systype.Record every row. The binder resolves the polymorphic types.
	Args []sqltype.Type
	// Params, if set, repeats Args with names and defaults.
	Params []catalog.Param
	// Variadic lets the last parameter occur one or more times.
	Variadic   bool
	Result     sqltype.Type
	Volatility catalog.Volatility

	Kernel    Kernel
	Generator func() Generator
	// Accumulator is given the types of the arguments of a call.
	Accumulator func(args []sqltype.Type) Accumulator

	// TakesNulls shows the function its NULL arguments. Otherwise a row with any
	// NULL argument gives NULL, or no rows, or is not aggregated, and the
	// function never sees it.
	TakesNulls bool
	// Total says that a kernel cannot fail and is cheap, so that running it on
	// the zero words of NULL rows beats leaving them out. It still ignores the
	// null masks, and never returns NULL itself.
	Total bool
	// TakesPacked leaves the large values in a kernel's first argument packed.
	TakesPacked bool
	// Serial marks a function that uses Context.Session or Context.Catalog, or
	// has an effect that depends on the order of rows.
	Serial bool
	// Ordered marks an aggregate whose result depends on the order of its rows,
	// beyond rounding. It gets them in order, and Merge is never called.
	Ordered bool
	// OrderedSet marks an aggregate that is called with WITHIN GROUP.
	OrderedSet bool
	// Window is set on a function that exists only over a window.
	Window WindowFunc
	// Comparison is set on the comparison operators whose two sides have the
	// same physical form and order, so that they can drive joins and skip blocks.
	Comparison Comparison
	Collation  CollationUse
}

// CollationUse says what the collation of its arguments means to a function.
type CollationUse struct {
	// Purpose, if set, makes it an error for them to have none in common, and goes
	// into the message.
	Purpose string
	// Follows gives the type of every argument that collation, for the function to read.
	Follows bool
}

// Syntax says how a call is written.
type Syntax uint8

// The ways of writing a call.
const (
	// FunctionSyntax is name(args).
	FunctionSyntax Syntax = iota
	// OperatorSyntax is infix with two arguments, and prefix with one.
	OperatorSyntax
	// RowSyntax is ROW(args).
	RowSyntax
	// FieldSyntax is (row).field. The second argument is the field's index, a constant.
	FieldSyntax
	// WholeRowSyntax is the row of a FROM item, made of its columns.
	WholeRowSyntax
	// ArraySyntax is ARRAY[args].
	ArraySyntax
	// SubscriptSyntax is container[i][j], and SliceSyntax array[i:j][k:l], where a
	// bound that is left out has type void.
	SubscriptSyntax
	SliceSyntax
	// PostfixSyntax is the argument followed by the name.
	PostfixSyntax
	// AnySyntax is x op ANY (array), and AllSyntax x op ALL (array).
	AnySyntax
	AllSyntax
	// VariadicSyntax is name(args, VARIADIC array).
	VariadicSyntax
)

// Comparison names a comparison operator.
type Comparison uint8

// The comparisons.
const (
	NoComparison Comparison = iota
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Kernel computes a function over whole vectors. The arguments are loaded, of
// equal length and read-only; constants are spread over every row and have the
// Const hint. out has been Reset to the call's type, with its modifier, and to
// that length. The kernel sets every row, and may borrow an argument's arena.
//
// Kernels keep no state and run on many goroutines at once. One whose results
// may be much larger than its arguments returns mem.ErrBatchTooLarge when it has
// more than one row and its arena would pass mem.MaxArena.
type Kernel func(c *Context, args []*vector.Vector, out *vector.Vector) error

// Generator produces the rows of a set-returning function, for one goroutine.
type Generator interface {
	// Start begins a set from one row of the arguments, which stay valid until
	// the set has been read.
	Start(c *Context, args []*vector.Vector, row int) error
	// Next appends at most n rows to out, and none once the set has ended.
	Next(out *vector.Vector, n int) error
}

// Splitter is a Generator whose set can be read in pieces by several workers.
type Splitter interface {
	Generator
	// Len returns the number of rows in the set, saturating at math.MaxInt64.
	Len() int64
	// MoveTo moves to a row of the set.
	MoveTo(row int64)
}

// Accumulator holds the states of one aggregate for many groups, numbered from
// 0, on one goroutine. It copies what it keeps.
type Accumulator interface {
	// Grow raises the number of groups to n.
	Grow(n int)
	// Add feeds row i of args to group groups[i]. If groups is nil, all n rows
	// go to group 0.
	Add(c *Context, groups []int32, args []*vector.Vector, n int) error
	// Merge folds group from[i] of other, an accumulator of the same call, into
	// group into[i]. It only reads other, as other goroutines may at once.
	// The pairs are taken in order, and other may be the accumulator itself.
	Merge(other Accumulator, from, into []int32) error
	// Result sets every row of out, which has been Reset, from the groups that
	// begin at first. Results may be read by several goroutines at once, and out
	// may borrow the accumulator's memory.
	Result(first int, out *vector.Vector) error
}

// Context is what a function may know about the statement that calls it. It is for one
// goroutine, and read-only to functions.
type Context struct {
	// Ctx ends when the statement is cancelled.
	Ctx   context.Context
	Style *datum.Style
	// TransactionTime and StatementTime are timestamptz values.
	TransactionTime, StatementTime int64

	Session   Session
	Catalog   catalog.Resolver
	Sequences Sequences
	// ReadOnly is set in a read-only transaction.
	ReadOnly bool
	Storage  Storage
	Types    Types
	// TriggerDepth counts the triggers that are running.
	TriggerDepth *int
	// Memory is charged with the states of aggregates, and through Result with the result of
	// the kernel that is running. Either may be nil.
	Memory *mem.Account
	Result *mem.Meter
}

// Types does for serial functions what takes the binder.
type Types interface {
	// TypeNamed reads a type as SQL spells it, with its modifier.
	TypeNamed(ctx context.Context, text string) (sqltype.Type, error)
	// CheckDomains fails unless the value that a text stands for passes the checks of
	// the domains in its type.
	CheckDomains(ctx context.Context, text string, t sqltype.Type) error
}

// Seeded reports whether the session has set a seed. Random numbers are then to be
// drawn in the order of the rows.
func (c *Context) Seeded() bool { return c.Session != nil && c.Session.Random().seeded() }

// Storage tells functions about the database's rows.
type Storage interface {
	// RelationSize returns the bytes of a relation's rows and of its large values.
	RelationSize(*catalog.Relation) (rows, large int64, err error)
	// MarkedPages counts the pages of a table that are visible to all, and frozen.
	MarkedPages(ctx context.Context, rel *catalog.Relation) (visible, frozen int64, err error)
	// NextWriteID returns an id above all that have been given out.
	NextWriteID() uint64
}

// Session is the connection that runs a statement.
type Session interface {
	Transaction
	// CurrentRole is the role whose privileges count. SessionRole is the one that has logged
	// in, unless SET SESSION AUTHORIZATION has chosen another.
	CurrentRole() catalog.OID
	SessionRole() catalog.OID
	// SystemUser is how and as whom the client authenticated, or empty if it did not.
	SystemUser() string
	Database() string
	// ProcessID is the number that identifies the connection.
	ProcessID() int32
	// Sleeping tells those who watch the session that it begins or ends a pg_sleep.
	Sleeping(bool)
	// Random may be called from any goroutine.
	Random() *Random
	// Setting fails with 42704 for an unknown name.
	Setting(name string) (string, error)
	// Set changes a setting, until the end of the transaction if local is set.
	Set(name, value string, local bool) error
	// Reset is Set with the value that the session began with.
	Reset(name string, local bool) error
}
