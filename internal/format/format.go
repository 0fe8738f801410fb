// Package format reads and writes the data of COPY: text, CSV and binary, by
// PostgreSQL's rules and with its errors, and JSON Lines.
//
// Reading is parallel. Workers take turns to cut the next chunk off the input,
// always at the end of a row, and then split and convert their chunks on their
// own. Neither the rows nor the error that is reported depend on where the cuts
// fall or on which worker is faster.
//
// Lock order: the input's lock, then the lock of the workers' progress.
package format

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Kind is a format.
type Kind uint8

// The formats.
const (
	Text Kind = iota
	CSV
	Binary
	JSONL
	Parquet
)

// Compression is how a file is compressed: as a whole, or for Parquet page by page.
type Compression uint8

// The kinds of compression. Detected goes by the first bytes of a file that is read, and
// by the name of one that is written. Snappy is for Parquet only.
const (
	Detected Compression = iota
	Uncompressed
	Gzip
	Zstd
	Snappy
)

// Header says what the first line is.
type Header uint8

// The kinds of header. MatchHeader is for reading, where it checks the names.
const (
	NoHeader Header = iota
	WithHeader
	MatchHeader
)

// Options describe a file. The three characters are ASCII, and neither NUL nor
// line ends; the delimiter differs from the quote and is not in Null.
type Options struct {
	Kind                     Kind
	Delimiter, Quote, Escape byte
	Null                     string
	// Default, if set, is the unquoted field that stands for its column's default.
	Default *string
	Header  Header
	// Encoding is nil for UTF-8.
	Encoding    *Encoding
	Compression Compression
	// Listed says that the statement names the columns to load.
	Listed bool
}

// Defaults returns the default options of a format.
func Defaults(kind Kind) Options {
	if kind == CSV {
		return Options{Kind: kind, Delimiter: ',', Quote: '"', Escape: '"'}
	}
	return Options{Kind: kind, Delimiter: '\t', Null: `\N`}
}

// IsBinary reports whether the data is other than text.
func (o *Options) IsBinary() bool {
	return o.Kind == Binary || o.Kind == Parquet || o.Compression > Uncompressed
}

// Column is one field of each row.
type Column struct {
	Name string
	Type sqltype.Type
	// Parse serves reading and Print writing, in the form that the format needs.
	Parse datum.Parser
	Print datum.Printer
	// HasDefault lets a field be [Options.Default].
	HasDefault bool
	// The options of CSV.
	ForceQuote, ForceNotNull, ForceNull bool
}

// Layout is all that there is to know about the rows of a file.
type Layout struct {
	Options
	Columns []Column
	Style   *datum.Style
	// Forms gives the text forms of elements and fields, for a format that takes arrays and rows apart.
	Forms datum.Forms
}

func malformed(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}
