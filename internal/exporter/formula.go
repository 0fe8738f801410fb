package exporter

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// formulaStarts are the characters that make a spreadsheet evaluate a cell.
const formulaStarts = "=+-@\t\r"

const moneyOID = 790

// numberTypes can spell no formula. A domain is described by the type underneath.
var numberTypes = []uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID, moneyOID}

// formulaEscaper puts an apostrophe before the text that a spreadsheet would take for a
// formula. Each write is one row of CSV, as COPY sends it.
type formulaEscaper struct {
	out       io.Writer
	isNumber  []bool
	delimiter byte
	null      string
	inHeader  bool
	escaped   []byte
}

func newFormulaEscaper(out io.Writer, fields []pgconn.FieldDescription, delimiter byte, null string, header bool) *formulaEscaper {
	f := &formulaEscaper{out: out, delimiter: delimiter, null: null, inHeader: header}
	for _, field := range fields {
		f.isNumber = append(f.isNumber, slices.Contains(numberTypes, field.DataTypeOID))
	}
	return f
}

func (f *formulaEscaper) Write(row []byte) (int, error) {
	escaped, rest := f.escaped[:0], row
	for _, isNumber := range f.isNumber {
		cell := rest[:f.cellLength(rest)]
		text, quoted := bytes.CutPrefix(cell, []byte(`"`))
		switch {
		case len(text) == 0, strings.IndexByte(formulaStarts, text[0]) < 0, isNumber && !f.inHeader, string(cell) == f.null:
			escaped = append(escaped, cell...)
		case quoted:
			escaped = append(append(escaped, `"'`...), text...)
		default:
			// The apostrophe may be the delimiter, or make the cell spell NULL.
			escaped = append(append(append(escaped, `"'`...), text...), '"')
		}
		if rest = rest[len(cell):]; len(rest) > 0 {
			escaped, rest = append(escaped, rest[0]), rest[1:]
		}
	}
	f.escaped, f.inHeader = append(escaped, rest...), false
	if _, err := f.out.Write(f.escaped); err != nil {
		return 0, err
	}
	return len(row), nil
}

func (f *formulaEscaper) cellLength(row []byte) int {
	inQuotes := false
	for i, c := range row {
		if c == '"' {
			inQuotes = !inQuotes
		} else if !inQuotes && (c == f.delimiter || c == '\n') {
			return i
		}
	}
	return len(row)
}
