package sysview

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var oidArray = systype.Oid.ArrayOf()

// The functions that make columns are kept from being inlined. Each of their thousands of
// calls would get its own copy of their closures, which adds megabytes to every program.

//go:noinline
func cheap[R any](name string, t sqltype.Type, put func(*Source, R, *vector.Vector)) column[R] {
	return column[R]{name: name, t: t, put: func(_ context.Context, s *Source, row R, out *vector.Vector) error {
		put(s, row, out)
		return nil
	}}
}

//go:noinline
func number[R any, N ~int | ~int16 | ~int32 | ~int64 | ~uint32](name string, t sqltype.Type, value func(R) N) column[R] {
	return cheap(name, t, func(_ *Source, row R, out *vector.Vector) { out.AppendInt(int64(value(row))) })
}

//go:noinline
func oid[R any](name string, value func(R) catalog.OID) column[R] {
	return number(name, systype.Oid, value)
}

// foundID is an id that has to be looked up.
//
//go:noinline
func foundID[R any](name string, value func(*Source, R) catalog.OID) column[R] {
	return cheap(name, systype.Oid, func(s *Source, row R, out *vector.Vector) { out.AppendInt(int64(value(s, row))) })
}

//go:noinline
func flag[R any](name string, value func(R) bool) column[R] {
	return number(name, sqltype.Bool, func(row R) int { return choose(value(row), 1, 0) })
}

//go:noinline
func identifier[R any](name string, value func(*Source, R) string) column[R] {
	return cheap(name, systype.Name, func(s *Source, row R, out *vector.Vector) { out.AppendString(value(s, row)) })
}

// letter is a "char", which is empty for zero.
//
//go:noinline
func letter[R any, L ~byte](name string, value func(R) L) column[R] {
	return cheap(name, systype.Char, func(_ *Source, row R, out *vector.Vector) {
		c := byte(value(row))
		out.AppendBytes([]byte{c}[:min(c, 1)])
	})
}

// xid shows the low half of a write id.
//
//go:noinline
func xid[R any](name string, value func(*Source, R) uint64) column[R] {
	return cheap(name, systype.Xid, func(s *Source, row R, out *vector.Vector) { out.AppendInt(int64(value(s, row) & math.MaxUint32)) })
}

// numbers is a list of integers, which is NULL if it would be empty unless it is a vector.
//
//go:noinline
func numbers[R any, N ~int | ~uint32](name string, t sqltype.Type, values func(R) []N) column[R] {
	return cheap(name, t, func(_ *Source, row R, out *vector.Vector) {
		if list := values(row); len(list) == 0 && !systype.IsVector(t) {
			out.AppendNull()
		} else {
			out.AppendBytes(datum.AppendIntList(nil, choose[int32](systype.IsVector(t), 0, 1), list))
		}
	})
}

// texts is a list of strings, which is NULL if it would be empty.
//
//go:noinline
func texts[R any](name string, t sqltype.Type, values func(R) []string) column[R] {
	return cheap(name, t, func(_ *Source, row R, out *vector.Vector) {
		if list := values(row); len(list) == 0 {
			out.AppendNull()
		} else {
			out.AppendBytes(datum.AppendTextList(nil, list))
		}
	})
}

// optional is a string, which is NULL if it would be empty.
//
//go:noinline
func optional[R any](name string, t sqltype.Type, value func(*Source, R) string) column[R] {
	return cheap(name, t, func(s *Source, row R, out *vector.Vector) { appendUnlessEmpty(out, value(s, row)) })
}

//go:noinline
func text[R any](name string, value func(R) string) column[R] {
	return optional(name, sqltype.Text, func(_ *Source, row R) string { return value(row) })
}

// nodeTree is NULL if it would be empty.
//
//go:noinline
func nodeTree[R any](name string, value func(R) string) column[R] {
	return optional(name, systype.NodeTree, func(_ *Source, row R) string { return value(row) })
}

//go:noinline
func fraction[R any](name string, value func(R) float64) column[R] {
	return cheap(name, sqltype.Float4, func(_ *Source, row R, out *vector.Vector) { out.AppendFloat(float64(float32(value(row)))) })
}

// maybe is a number that some rows lack.
//
//go:noinline
func maybe[R any, N int | int64](name string, t sqltype.Type, value func(R) (N, bool)) column[R] {
	return cheap(name, t, func(_ *Source, row R, out *vector.Vector) {
		if n, ok := value(row); ok {
			out.AppendInt(int64(n))
		} else {
			out.AppendNull()
		}
	})
}

// definitionText is SQL that has to be bound to be shown, or NULL if there is none.
//
//go:noinline
func definitionText[R any](name string, t sqltype.Type, value func(speller, R) (string, error)) column[R] {
	return column[R]{name, t, func(ctx context.Context, s *Source, row R, out *vector.Vector) error {
		text, err := value(s.speller(ctx, false), row)
		appendUnlessEmpty(out, text)
		return err
	}, true}
}

// layout returns the columns that a list names. Those that are not among the computed
// ones are NULL, and have the type that follows a colon, or else the type name.
func layout[R any](list string, computed ...column[R]) (columns []column[R]) {
	for entry := range strings.FieldsSeq(list) {
		name, typeName, _ := strings.Cut(entry, ":")
		if i := slices.IndexFunc(computed, func(c column[R]) bool { return c.name == name }); i >= 0 {
			columns = append(columns, computed[i])
			continue
		}
		t, ok := systype.ByName(cmp.Or(typeName, "name"))
		if !ok {
			t = map[string]sqltype.Type{"yesno": yesOrNo, "time_stamp": sqltype.Timestamptz.WithMod(2)}[typeName]
		}
		if typeName == "_pg_statistic" {
			t = catalog.SystemRowType(statisticCatalog).ArrayOf()
		}
		columns = append(columns, null[R](name, t))
	}
	return columns
}

// fixed has the same value in every row, given in its text form.
//
//go:noinline
func fixed[R any](name string, t sqltype.Type, text string) column[R] {
	return parsed(name, t, func(R) string { return text })
}

//go:noinline
func never[R any](name string) column[R] { return flag(name, func(R) bool { return false }) }

//go:noinline
func always[R any](name string) column[R] { return flag(name, func(R) bool { return true }) }

//go:noinline
func noID[R any](name string) column[R] { return oid(name, func(R) catalog.OID { return 0 }) }

// ownerID is the owner of what is built in.
//
//go:noinline
func ownerID[R any](name string) column[R] {
	return oid(name, func(R) catalog.OID { return catalog.BootstrapRole })
}

//go:noinline
func null[R any](name string, t sqltype.Type) column[R] {
	return cheap(name, t, func(_ *Source, _ R, out *vector.Vector) { out.AppendNull() })
}

func appendUnlessEmpty(out *vector.Vector, s string) {
	if s == "" {
		out.AppendNull()
	} else {
		out.AppendString(s)
	}
}

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// when is NULL in the rows that fail a test.
//
//go:noinline
func when[R any](test func(R) bool, c column[R]) column[R] {
	put := c.put
	c.put = func(ctx context.Context, s *Source, row R, out *vector.Vector) error {
		if !test(row) {
			out.AppendNull()
			return nil
		}
		return put(ctx, s, row, out)
	}
	return c
}

// moment is a timestamptz, which is NULL for zero.
//
//go:noinline
func moment[R any](name string, value func(R) int64) column[R] {
	return when(func(row R) bool { return value(row) != 0 }, number(name, sqltype.Timestamptz, value))
}

// parsed is given its values in their text form.
//
//go:noinline
func parsed[R any](name string, t sqltype.Type, text func(R) string) column[R] {
	return column[R]{name: name, t: t, put: func(_ context.Context, _ *Source, row R, out *vector.Vector) error {
		return datum.TextParser(t)(nil, []byte(text(row)), out, out.Extend(1))
	}}
}
