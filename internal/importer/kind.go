// Package importer is barge import: it finds out what a file holds, and loads it through
// the protocol.
//
// Every file is read twice. The first pass sees all of it and only gathers evidence, from
// which the columns are decided. The second streams COPY, in one transaction with CREATE
// TABLE. Neither holds more than a few chunks of a file in memory.
package importer

import (
	"context"

	"github.com/barge/barge/internal/infer"
)

// A kind is a family of files.
type kind struct {
	// name is the value of --format.
	name string
	// recognize gets the last extension of the file's name, in lower case and without that of
	// its compression, and its first bytes after decompression.
	recognize func(extension string, head []byte) bool
	// scan is the first pass. Its errors name the file and the line.
	scan func(ctx context.Context, src *source, o *Options) (content, error)
}

// kinds are asked in order. A file that none recognizes is taken for delimited text.
var kinds = []kind{jsonlKind}

// content is what the first pass has found in a file.
type content interface {
	summary() summary
	// load is the second pass, with a target for each column of the summary.
	load(ctx context.Context, l *loader, targets []target) error
}

type summary struct {
	// layout is a phrase such as "JSON Lines, UTF-8".
	layout string
	// notes are whatever else the user should know, a line each.
	notes   []string
	rows    int64
	columns []column
	// positional says that the columns have no names.
	positional bool
}

// column is a column as one file has it.
type column struct {
	// header is the name in the file, which is folded for the table.
	header string
	// typ is the type in SQL, or empty if the column has only NULLs, and reason a few words
	// on why. Across files the types of one column are widened.
	typ, reason string
	// evidence takes the place of both, for values that are text in any spelling.
	evidence *infer.Column
}

// target is the column of the table that a column of a file goes to. Its type may differ
// from the file's: it may be widened, given by --type, or that of an existing table.
type target struct {
	// name is not quoted. It is empty for a column that is left out.
	name string
	// typ is spelled as format_type does, or as --type has it.
	typ string
	// reading is set for a column with evidence.
	reading *infer.Reading
}
