package ir

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/format"
)

// Copy moves rows between the database and a file or the client.
type Copy struct {
	// Query has the rows of COPY TO, and is nil for COPY FROM.
	Query *Query
	// Relation is nil when copying from a query.
	Relation *catalog.Relation
	// Client is set for STDIN and STDOUT, and File otherwise.
	Client bool
	File   string

	Options format.Options
	// Columns are the fields of a row, without their parsers and printers.
	Columns []format.Column

	// Defaults has the default of each of Columns, and then those of the columns that COPY FROM
	// does not read. One of the former is nil if it is NULL or no row can ask for it.
	Defaults []Expr
	// Domains has, for each of Columns, nil or what checks its domains. It refers to Columns
	// as Fields.
	Domains []Expr
	Fields  []Column
	// Where is nil unless COPY FROM keeps only some rows. It refers to Row, which has a
	// column for each of Sources.
	Where Expr
	Row   []Column
	// Sources has, for each of the table's columns that has not been dropped, its
	// position in Defaults.
	Sources []int
	Freeze  bool

	// OnError is SkipBadRows whenever RejectTable is set.
	OnError OnError
	// RejectLimit is the most rows that may be skipped, or 0 for any number.
	RejectLimit int64
	Verbosity   Verbosity
	// RejectTable is the name as it was given, or empty.
	RejectTable string
}

// OnError says what COPY FROM does at a bad row.
type OnError uint8

// The values of ON_ERROR: stop and ignore.
const (
	StopOnError OnError = iota
	SkipBadRows
)

// Verbosity says how much COPY FROM tells of the rows that it skips.
type Verbosity uint8

// The values of LOG_VERBOSITY: their count, nothing, or also a notice for each.
const (
	DefaultVerbosity Verbosity = iota
	Silent
	Verbose
)

// Command returns "COPY".
func (*Copy) Command() string { return "COPY" }
