package format

import (
	"context"
	"io"

	"github.com/barge/barge/vector"
)

// This file is the contract between a load, the formats that it reads and whatever
// stores the rows.

// File is one input of a load. It is not opened until it is read.
type File interface {
	io.Reader
	// Name is empty for the client's data.
	Name() string
	// Whole is called in place of Read by a format that reads out of order. A stream
	// is first copied to a temporary file.
	Whole() (*io.SectionReader, error)
	// Close may be called more than once.
	Close()
}

// A Source cuts one file into pieces, at least one, which workers decode in parallel.
type Source interface {
	// Next is called by one worker at a time, with the piece that it has last decoded, if
	// any, whose buffers may be used again. That may be of an earlier file. A failure to
	// read is left for the piece to report, after the rows that came before it.
	Next(spent Piece) (next Piece, last bool)
}

// A Piece is a run of whole rows, large enough to be worth a part of a write.
type Piece interface {
	// Decode gives the rows to a sink in order, and returns the number of their lines. It
	// refuses the bad rows among a batch before it appends the rest, even if none is left.
	Decode(ctx context.Context, sink *Sink) (lines int64, err error)
}

// A Part stores the rows of one piece.
type Part interface {
	Append(ctx context.Context, rows *Rows) error
	Close(ctx context.Context) error
}

// Rows is a batch of decoded rows, with a vector for each column of the layout and no
// selection.
type Rows struct {
	vector.Batch
	// Absent has for each column nothing, or a flag for each row that is to take the
	// column's default. Such a value is NULL in its vector. Absent may itself be empty.
	Absent [][]bool
	// Origin is called with rising rows, by and large, and for bad ones only.
	Origin func(row int) Origin

	sink *Sink
}

// Refuse is [Sink.Refuse] for a part that cannot store one of the rows. The column is
// nil unless one value is at fault.
func (r *Rows) Refuse(row int, column *Column, fault Fault, err error) error {
	return r.sink.Refuse(BadRow{Origin: r.Origin(row), Fault: fault, Err: err, Column: column})
}

// Origin is where a row comes from.
type Origin struct {
	// Line counts from 1, within the piece until [Reader.Skipped] gets it. In a format
	// without lines it is the number of the row.
	Line int64
	// Raw is the row as the file has it, without its line end, or nil if it cannot be shown.
	Raw []byte
}

// Fault says how far the harm of a bad row reaches, and so who can go on without it.
type Fault uint8

// The faults, from the mildest.
const (
	NoFault Fault = iota
	// ValueFault is a value that its column's type does not take.
	ValueFault
	// RowFault is any other that leaves the next row readable.
	RowFault
	// FileFault always ends the load.
	FileFault
)

// BadRow is a row that is not loaded.
type BadRow struct {
	Origin
	// File is set for [Reader.Skipped].
	File  string
	Fault Fault
	Err   error
	// Column is set if one value is at fault, and Value if that can be shown.
	Column *Column
	Value  []byte
}
