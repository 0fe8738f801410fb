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

	// Defaults computes the table's columns that COPY FROM does not read, and those
	// whose domains it must check. It refers to Columns as Fields.
	Defaults []Expr
	Fields   []Column
	// Where is nil unless COPY FROM keeps only some rows. It refers to Row, which has a
	// column for each of Sources.
	Where Expr
	Row   []Column
	// Sources has, for each of the table's columns that has not been dropped, its
	// position among Columns followed by Defaults.
	Sources []int
	Freeze  bool
}

// Command returns "COPY".
func (*Copy) Command() string { return "COPY" }
