package importer

import (
	"github.com/barge/barge/internal/infer"
)

// Options are the flags of barge import. The zero value of each leaves it to be detected.
type Options struct {
	// Table is spelled as in SQL.
	Table string
	// Format is one of [Formats].
	Format string
	// Encoding is the name of the encoding of text files.
	Encoding string

	// Delimiter and Quote point to 0 for none.
	Delimiter, Quote *byte
	// Backslash says that it escapes a quote, and Trim that spaces around values are padding.
	Backslash, Trim *bool
	// Comment starts the lines to skip.
	Comment *string
	Header  *bool
	// Skip counts lines above the header, SkipAfterHeader rows below it, and Footer rows at
	// the end.
	Skip, SkipAfterHeader, Footer *int
	KeepBlankRows                 bool
	// Columns replace the names of the header.
	Columns []string

	// Nulls are NULL in every column.
	Nulls []string
	infer.Rules
	// Types are in SQL, by header or folded name.
	Types   map[string]string
	AllText bool
	// Exclude lists the columns to leave out, by header or folded name.
	Exclude []string

	// RejectTable receives the rows that cannot be loaded.
	RejectTable string
	// Quiet leaves out of the report all but what was skipped or changed.
	Quiet bool
}

func orElse[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
