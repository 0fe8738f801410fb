package builtin

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
)

func addSizes(t *table) {
	t.optional("pg_relation_size", 1, of(tRegclass, tText), tInt8, relationSize(forkSize), volatile, serial)
	t.fn("pg_table_size", of(tRegclass), tInt8, relationSize(func(r *row, rel *catalog.Relation) (int64, error) {
		return totalSize(r, rel)
	}), volatile, serial)
	t.fn("pg_indexes_size", of(tRegclass), tInt8, relationSize(func(r *row, rel *catalog.Relation) (int64, error) {
		return totalSize(r, rel.Indexes...)
	}), volatile, serial)
	t.fn("pg_total_relation_size", of(tRegclass), tInt8, relationSize(func(r *row, rel *catalog.Relation) (int64, error) {
		return totalSize(r, append([]*catalog.Relation{rel}, rel.Indexes...)...)
	}), volatile, serial)

	t.fn("pg_size_pretty", of(tInt8), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		return appendPrettySize(dst, datum.NumericFromInt(r.int(0)))
	}))
	t.fn("pg_size_pretty", of(tNumeric), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		return appendPrettySize(dst, r.numeric(0))
	}))
	t.fn("pg_size_bytes", of(tText), tInt8, ints(parseSize))
	t.fn("pg_column_size", of(tAny), tInt4, ints(columnSize), stable, takesPacked)
	t.fn("pg_column_compression", of(tAny), tText, texts(columnCompression), stable, takesPacked)
}

// relationSize gives NULL for a relation that is gone.
func relationSize(measure func(*row, *catalog.Relation) (int64, error)) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		rel, err := r.Catalog.RelationByID(r.Ctx, catalog.OID(r.int(0)), lock.AccessShare)
		if rel == nil {
			r.setNull()
			return 0, err
		}
		return measure(r, rel)
	})
}

func sizeOf(r *row, rel *catalog.Relation) (rows, large int64, err error) {
	if !rel.HasStorage() {
		return 0, 0, nil
	}
	return r.Storage.RelationSize(rel)
}

func totalSize(r *row, relations ...*catalog.Relation) (total int64, err error) {
	for _, rel := range relations {
		rows, large, err := sizeOf(r, rel)
		if err != nil {
			return 0, err
		}
		total += rows + large
	}
	return total, nil
}

// forkSize counts the maps of a table with its rows, as they are not forks here.
func forkSize(r *row, rel *catalog.Relation) (int64, error) {
	switch {
	case !r.has(1) || r.string(1) == "main":
		rows, _, err := sizeOf(r, rel)
		return rows, err
	case chars.HasWord("fsm vm init", r.string(1)):
		return 0, nil
	}
	return 0, invalidParameter("invalid fork name").WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
}

var sizeUnits = [...]string{"bytes", "kB", "MB", "GB", "TB", "PB"}

// appendPrettySize uses the first unit of which there are fewer than 10,240
// after rounding.
func appendPrettySize(dst []byte, size numeric) ([]byte, error) {
	var c calculation
	limit, shown, unit := datum.NumericFromInt(10240), size, 0
	for unit+1 < len(sizeUnits) && shown.Abs().Cmp(limit) >= 0 {
		unit++
		one := int64(1) << (10 * unit)
		shown = c.keep(c.add(size, datum.NumericFromInt(int64(size.Sign())*one/2)).DivTrunc(datum.NumericFromInt(one)))
	}
	return append(dst, shown.String()+" "+sizeUnits[unit]...), c.err
}

func parseSize(r *row) (int64, error) {
	text := strings.Trim(r.string(0), chars.Spaces)
	// An e belongs to the number only if digits follow it.
	number := text[:len(text)-len(strings.TrimLeft(text, "+-.0123456789eE"))]
	number = strings.TrimRight(number, "eE")
	size, err := datum.ParseNumeric([]byte(number))
	invalid := invalidParameter(`invalid size: "%s"`, r.bytes(0))
	if err != nil {
		return 0, invalid
	}
	name := strings.TrimLeft(text[len(number):], chars.Spaces)
	for i, unit := range sizeUnits {
		if strings.EqualFold(name, unit) || name == "" || name == "b" || name == "B" {
			if size, err = size.Mul(datum.NumericFromInt(1 << (10 * i))); err != nil {
				return 0, err
			}
			return size.Int64()
		}
	}
	return 0, invalid.WithDetail(`Invalid size unit: "%s".`, name).
		WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
}

// columnSize gives the stored size of a packed value. A small value has no size
// of its own in a column segment, so it gets the one that it would have in a
// row of PostgreSQL.
func columnSize(r *row) (int64, error) {
	const shortLimit, shortHeader, longHeader = 127, 1, 4
	v := r.args[0]
	var n int64
	switch {
	case v.Type.Size > 0:
		return int64(v.Type.Size), nil
	case v.IsPacked(r.i):
		info, err := v.Large.Describe(r.bytes(0))
		return int64(info.StoredSize), err
	case v.Type.Kind == sqltype.Decimal:
		n = numericSize(r.numeric(0))
	default:
		n = int64(len(r.bytes(0)))
	}
	if n < shortLimit {
		return n + shortHeader, nil
	}
	return n + longHeader, nil
}

// numericSize counts two bytes for the header and for each group of four digits
// from the first to the last that is not zero.
func numericSize(x numeric) int64 {
	if x.Sign() == 0 || x.IsInf() {
		return 2
	}
	whole, fraction, _ := strings.Cut(x.Abs().String(), ".")
	digits := whole + fraction
	group := func(at int) int64 { return floorDiv(int64(len(whole)-1-at), 4) }
	first, last := group(strings.IndexAny(digits, "123456789")), group(strings.LastIndexAny(digits, "123456789"))
	return 2 + 2*(first-last+1) + 2*flag(len(fraction) > 63 || first > 63)
}

func columnCompression(r *row, dst []byte) ([]byte, error) {
	if v := r.args[0]; v.IsPacked(r.i) {
		if info, err := v.Large.Describe(r.bytes(0)); err != nil || info.Compression != "" {
			return append(dst, info.Compression...), err
		}
	}
	r.setNull()
	return dst, nil
}
