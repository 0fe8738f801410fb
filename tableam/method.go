// Package tableam is the contract between Barge and a table access method.
//
// A method implements [Method] and [Table], and builds on the services of
// [Storage]: logged pages, append-only blocks, the state of transactions and
// large values. The built-in methods use nothing else, and nothing above them
// knows which method a table has. Package amtest checks an implementation.
//
// Rows move only in batches. A row version carries the [WriteID] that began it
// and the one that ended it, and is visible to a [Snapshot] that sees the first
// and not the second. A method never undoes anything: the versions of an
// aborted write stay where they are, and no snapshot sees them.
//
// Methods report failures as *pgerr.Error, and must answer damaged bytes with
// an error rather than a panic.
//
// # How the contract grows
//
// The interfaces that a method implements never change: [Method], [Table], [Comparer], [Scan],
// [Cursor], [Writer] and [Part]. Nor does [Snapshot]. New abilities come as optional interfaces, and
// as new fields that a method may ignore or leave zero, so structs must be built with field names.
//
// The interfaces that embed sealed.Interface are implemented by Barge alone, and may gain methods.
// To wrap one, as a test may, embed it in a struct.
package tableam

import (
	"context"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Method is a way of storing tables. It is safe for concurrent use.
type Method interface {
	// Name is what follows USING, in lower case unless users are to quote it. The catalog
	// stores it, so it must never change.
	Name() string
	// CheckOptions validates the WITH (...) clause of a table. An unknown option is
	// pgerr.InvalidParameterValue.
	CheckOptions(options []Option) error
	// Open returns the table kept in s, which may never have been written.
	// Open writes nothing. At most one Table is open on a Storage at a time,
	// and it is dropped without notice, so it must own nothing but memory.
	Open(s Storage) (Table, error)
}

// Option is one entry of a WITH (...) clause, as text.
type Option struct{ Name, Value string }

// Schema is the shape of a table, as one statement sees it. It is immutable.
type Schema struct {
	_ struct{}

	// Columns has every column that the table has ever had. A column's index is
	// its permanent id.
	Columns []Column
	// Options is the WITH (...) clause, which CheckOptions has accepted.
	Options []Option
}

// Column describes one column.
type Column struct {
	_ struct{}

	Name string
	Type sqltype.Type
	// Dropped columns are never scanned, and are nil in the batches written.
	Dropped bool
	// Missing is the one-row value of this column in rows that were stored
	// before it was added. Nil means NULL.
	Missing *vector.Vector
	// Storage and Compression tell a Packer what to do with large values.
	Storage sqltype.Storage
	// Compression is the declared method, or DefaultCompression.
	Compression Compression
}

// Compression names a way to compress large values, with PostgreSQL's letters.
type Compression byte

// The compression methods. PGLZ is a second name for LZ4. More may be added.
const (
	DefaultCompression Compression = 0
	LZ4                Compression = 'l'
	PGLZ               Compression = 'p'
	Zstd               Compression = 'z'
)

// String returns the name that SQL uses.
func (c Compression) String() string {
	switch c {
	case LZ4:
		return "lz4"
	case PGLZ:
		return "pglz"
	case Zstd:
		return "zstd"
	default:
		return "default"
	}
}

// RowID identifies a row version within a table. Only its method looks inside.
// Zero is no row.
type RowID uint64

// Table is one generation of a table. It is safe for concurrent use, and
// readers never wait for a writer's transaction.
//
// A version that no snapshot can see may be removed at any time, not only by
// Vacuum. So whoever changes a version, or follows its successors, holds a snapshot
// that does not see its end.
type Table interface {
	// Scan starts reading the rows that a snapshot sees.
	Scan(ctx context.Context, o ScanOptions) (Scan, error)
	// Fetch reads up to vector.MaxRows rows by id, in the order given, and
	// leaves out those that the snapshot does not see or that no longer exist.
	// With a nil snapshot it reads every version that no aborted write began, and
	// Indexed is not set. It calls emit for each batch, holding no latch. Filters
	// are ignored. Without columns it is a test of visibility, and should be cheap.
	Fetch(ctx context.Context, o ScanOptions, ids []RowID, emit func(Fetched) error) error
	// Versions appends to dst the stamps of the versions with some ids, in order,
	// leaving out those that no longer exist. If indexed is set, each id stands for
	// its whole chain, oldest first.
	Versions(ctx context.Context, ids []RowID, indexed bool, dst []Version) ([]Version, error)

	// Insert starts adding rows.
	Insert(ctx context.Context, o WriteOptions) (Writer, error)
	// Delete ends row versions, and returns what became of each.
	Delete(ctx context.Context, o ChangeOptions, ids []RowID) ([]Outcome, error)
	// Update ends row versions and inserts the selected rows of b, one for each
	// id, as their successors. It returns what became of each.
	Update(ctx context.Context, o ChangeOptions, ids []RowID, b *vector.Batch) ([]Outcome, error)

	// Vacuum removes the versions that no snapshot can see, and every stamp of a
	// write that had aborted when it began, and gives back their space. One runs at
	// a time, beside any readers and writers. Large values are not its concern.
	Vacuum(ctx context.Context, o VacuumOptions) (VacuumStats, error)

	// Summary describes the table without reading its rows. The planner asks for it,
	// so it should be cheap.
	Summary(ctx context.Context) (Summary, error)
	// Check verifies every structure of the table.
	Check(ctx context.Context, schema *Schema) error
}

// Fetched is a batch of fetched rows, valid during the call that is given it.
type Fetched struct {
	_ struct{}

	// Batch has no selection.
	Batch *vector.Batch
	// IDs has the id of each row's version, and Places the position among the ids
	// asked for of the one that led to it.
	IDs    []RowID
	Places []int32
}

// Version has the stamps of one row version.
type Version struct {
	_ struct{}

	// Place is the position among the ids asked for of the one that led here.
	Place int32
	ID    RowID
	// End is NoID if no write has ended the version.
	Begin, End WriteID
	// Successor is the version that the write End made of this one, if any. It is
	// set by the time that Update returns, and means nothing if End has aborted.
	Successor RowID
}

// Summary is what a planner or a user wants to know about a table.
type Summary struct {
	_ struct{}

	// Rows estimates the number of rows. It is exact after one frozen write, and
	// after a vacuum that no transaction or snapshot held back.
	Rows int64
	// Units counts the pages and segments that hold rows. AllVisible counts
	// those known to be visible to every snapshot, and Frozen those among them
	// that refer to no write id. They may be too low, except after one frozen write,
	// when both equal Units.
	Units, AllVisible, Frozen int64
}

// ChangeOptions says who updates or deletes rows.
type ChangeOptions struct {
	_ struct{}

	Schema *Schema
	Write  Write
	// Compression is for the columns that have DefaultCompression.
	Compression Compression
	// NoWait returns WouldBlock for a row that a running transaction has
	// ended, instead of waiting for that transaction.
	NoWait bool
	// SameKeys, if not nil, says for each row of an update that nothing indexed has
	// changed, which allows the outcome Chained.
	SameKeys []bool
}

// Outcome is what became of one row of an update or a delete.
type Outcome struct {
	_ struct{}

	Result Result
	// Successor is the next version, after Done by an update and with Updated.
	Successor RowID
	// Chained says that the successor needs no index entries. The versions form a
	// chain, and the id that indexes hold for the first leads to all of them for as
	// long as any exists. The successor's own id may name another row as soon as it
	// has been removed. A method need never chain.
	Chained bool
}

// Result classifies an Outcome. Only Done changes anything.
type Result uint8

// The results of changing a row.
const (
	// Done means that this call ended the version.
	Done Result = iota
	// Deleted means that another transaction deleted the row and committed.
	Deleted
	// Updated means that another transaction updated the row and committed.
	Updated
	// WouldBlock means that a running transaction has ended the version.
	WouldBlock
	// ChangedByThisWrite means that the same write has already ended it.
	ChangedByThisWrite
	// ChangedByThisTransaction means that another write of this transaction has.
	ChangedByThisTransaction
)
