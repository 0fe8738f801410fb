package importer

import (
	"slices"
	"strings"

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

// layoutFlag returns one that is given of the flags that only delimited text has use for.
func (o *Options) layoutFlag() string {
	names := strings.Fields("delimiter quote backslash trim comment header skip skip-after-header footer keep-blank-rows columns")
	given := []bool{
		o.Delimiter != nil, o.Quote != nil, o.Backslash != nil, o.Trim != nil, o.Comment != nil, o.Header != nil,
		o.Skip != nil, o.SkipAfterHeader != nil, o.Footer != nil, o.KeepBlankRows, o.Columns != nil,
	}
	if i := slices.Index(given, true); i >= 0 {
		return names[i]
	}
	return ""
}

func orElse[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}
