package format

import (
	"context"
	"io"

	"github.com/barge/barge/pgerr"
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

// A Settler is a part that may hold rows back, and refuse them after Append has returned.
type Settler interface {
	// Settle stores or refuses all that has been appended.
	Settle(ctx context.Context) error
}

// Rows is a batch of decoded rows, with a vector for each column of the layout and no
// selection.
type Rows struct {
	vector.Batch
	// Absent has for each column nothing, or a flag for each row that is to take the
	// column's default. Such a value is NULL in its vector. Absent may itself be empty.
	Absent [][]bool
	// Origin takes time in proportion to the row's length, if rows rise by and large.
	Origin func(row int) Origin
	// Field, if set, returns a value as it was written, or nil for NULL.
	Field func(row, column int) []byte
	// Refused has the lines that the decoder has skipped since the last batch. The sink sets
	// it, and for its sake appends a batch without rows too.
	Refused []int64

	sink *Sink
}

// Refuse is [Sink.Refuse] for a part that cannot store one of the rows. The column is
// nil unless one value is at fault.
func (r *Rows) Refuse(row int, column *Column, fault Fault, err error) error {
	bad := BadRow{Origin: r.Origin(row), Fault: fault, Err: err, Column: column}
	if columns := r.sink.load.Columns; column != nil && r.Field != nil {
		for i := range columns {
			if &columns[i] == column {
				bad.Value = r.Field(row, i)
				bad.Null = bad.Value == nil
			}
		}
	}
	return r.sink.keep(bad)
}

// Settled says that a [Settler] will refuse no more rows up to this one, so that the bad ones
// among them need not be kept. It may wait for the earlier pieces.
func (r *Rows) Settled(ctx context.Context, row int) error {
	if r.sink.held < maxHeld {
		return nil
	}
	return r.sink.report(ctx, r.Origin(row).Line)
}

// Origin is where a row comes from.
type Origin struct {
	// Line counts from 1, within the piece until [Reader.Skipped] gets it. In a format
	// without lines it is the number of the row.
	Line int64
	// Raw is the row as the file has it, without its line end, or nil if it cannot be shown.
	// It need not be valid UTF-8.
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

// FaultOf returns the fault of a value that its parser has failed on. It is not the value's
// if the server lacks a resource or a feature, or has been interrupted.
func FaultOf(err error) Fault {
	code := pgerr.CodeOf(err)
	switch class := code[:2]; {
	case code == pgerr.FeatureNotSupported, code == pgerr.StatementTooComplex:
		return RowFault
	case class == "08", class == "40", class == "53", class == "55", class == "57", class == "58", class == "XX":
		return FileFault
	}
	return ValueFault
}

// BadRow is a row that is not loaded.
type BadRow struct {
	Origin
	// File is set for [Reader.Skipped].
	File  string
	Fault Fault
	Err   error
	// Column is set if one value is at fault, and then Value or Null if that can be shown.
	Column *Column
	Value  []byte
	Null   bool

	// unread keeps Raw out of an error's context: PostgreSQL shows only a line that it could read.
	unread bool
}
