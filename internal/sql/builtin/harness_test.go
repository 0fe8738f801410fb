package builtin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// callee is an overload with the types of one call.
type callee struct {
	name   string
	f      *ir.Func
	args   []sqltype.Type
	result sqltype.Type
	zone   string
}

// id is name/argument types, with >type after a cast.
func (c callee) id() string {
	names := make([]string, len(c.args))
	for i, t := range c.args {
		names[i] = t.Name
	}
	id := c.name + "/" + strings.Join(names, ",")
	if c.name == "cast" {
		id += ">" + c.result.Name
	}
	return id
}

func (c callee) title() string { return fmt.Sprintf("%s %s %s", c.id(), c.result, c.zone) }

// callees lists every overload whose result depends on its arguments alone, for the types
// that have samples. The others are left to the SQL corpus.
func callees() (all []callee) {
	add := func(name string, f *ir.Func, args []sqltype.Type, result sqltype.Type) {
		if f.Serial || f.Volatility == catalog.Volatile || len(args) == 0 && f.Volatility != catalog.Immutable ||
			name == "age" && len(args) == 1 || name == "pg_column_size" || chars.HasWord("is_json unicode_version pg_collation_for", name) || f.Extension != "" || f.OrderedSet ||
			slices.ContainsFunc(args, lacksSamples) || lacksSamples(result) || f.Kernel == nil && f.Generator == nil && f.Accumulator == nil {
			return
		}
		all = append(all, callee{name, f, args, result, "UTC"})
		if slices.Contains(args, tTimestamptz) || result == tTimestamptz {
			all = append(all, callee{name, f, args, result, "America/New_York"})
		}
	}
	t := builtins()
	for _, f := range slices.Concat(slices.Concat(slices.Collect(maps.Values(t.functions))...),
		slices.Concat(slices.Collect(maps.Values(t.operators))...), []*ir.Func{t.greatest, t.least}) {
		for _, types := range instances(f) {
			add(f.Name, f, types[1:], types[0])
		}
	}
	for _, from := range systype.Builtins() {
		for _, to := range systype.Builtins() {
			c, ok := t.findCast(from, to)
			if c.f == nil {
				c.f = newScalar("", of(from), to, identity)
			}
			if ok && !from.Is(to) && from != systype.Unknown {
				add("cast", c.f, of(from), to)
			}
		}
	}
	for _, to := range of(sqltype.NumericOf(5, 2), sqltype.NumericOf(18, 0), sqltype.NumericOf(30, 10), sqltype.NumericOf(3, -1),
		sqltype.NumericOf(2, 3), tVarchar.WithLength(3), tBpchar.WithLength(4), tTimestamp.WithMod(2), tTimestamptz.WithMod(0),
		sqltype.NumericOf(3, 1).ArrayOf()) {
		add("cast", ModCast(to, true), of(to.WithMod(sqltype.NoMod)), to)
	}
	slices.SortFunc(all, func(a, b callee) int { return strings.Compare(a.title(), b.title()) })
	return all
}

func lacksSamples(t sqltype.Type) bool { return typeSamples[t.Name] == nil || ir.NamesObject(t) }

// instances returns the types of the result and the arguments of some calls. It gives
// variadic parameters two values, and those of any type a few types.
func instances(f *ir.Func) (all [][]sqltype.Type) {
	types := append(of(f.Result), f.Args...)
	if f.Variadic {
		types = append(types, types[len(types)-1])
	}
	elements := of(tInt4, tNumeric, tText)
	if slices.Contains(types, tAny) || f.Name == "||" && f.Result == tText {
		elements = of(tBool, tInt2, tDate)
	}
	for _, element := range elements {
		instance := slices.Clone(types)
		for i, t := range instance {
			switch t {
			case tAny, tAnyElement, systype.AnyNonArray, tCompatible:
				instance[i] = element
			case tAnyArray, tCompatibleArray:
				instance[i] = element.ArrayOf()
			}
		}
		if all = append(all, instance); slices.Equal(instance, types) {
			break
		}
	}
	return all
}

func newContext(t testing.TB, zone string) *ir.Context {
	t.Helper()
	style := *datum.DefaultStyle()
	var err error
	if style.Zone, err = datum.LoadZone(zone); err != nil {
		t.Fatal(err)
	}
	return &ir.Context{Ctx: context.Background(), Style: &style}
}

// column parses values into a vector, which has the hints that they allow.
func column(t testing.TB, c *ir.Context, typ sqltype.Type, values ...string) *vector.Vector {
	t.Helper()
	v := vector.New(typ)
	v.Reset(typ, len(values))
	for i, s := range values {
		if s == null {
			v.SetNull(i)
		} else if err := datum.TextParser(typ)(c.Style, []byte(s), v, i); err != nil {
			t.Fatalf("%s %q: %v", typ, s, err)
		}
	}
	v.UnifyScale()
	v.Const = len(slices.Compact(slices.Clone(values))) == 1
	return v
}

func (c callee) columns(t testing.TB, ctx *ir.Context, rows [][]string) (args []*vector.Vector) {
	for k, typ := range c.args {
		values := make([]string, len(rows))
		for i, row := range rows {
			values[i] = row[k]
		}
		args = append(args, column(t, ctx, typ, values...))
	}
	return args
}

// result returns a vector to be filled, with words that a kernel must overwrite.
func result(typ sqltype.Type, n int) *vector.Vector {
	v := vector.New(typ)
	v.Reset(typ, n)
	fill(v.Words, 0x5a5a5a5a5a5a5a5a)
	return v
}

func show(c *ir.Context, v *vector.Vector) []string {
	texts := make([]string, v.Len())
	for i := range texts {
		switch {
		case !v.IsNull(i):
			texts[i] = string(printer(c, v.Type)(c.Style, nil, v, i))
		case v.Words[i] == 0:
			texts[i] = null
		default:
			texts[i] = "NULL with a word that is not zero"
		}
	}
	return texts
}

func failure(err error) string {
	e := pgerr.From(err)
	return "ERROR " + string(e.Code) + " " + e.Message
}

// call runs a kernel on a batch.
func (c callee) call(t testing.TB, ctx *ir.Context, rows ...[]string) []string {
	out := result(c.result, len(rows))
	if err := c.f.Kernel(ctx, c.columns(t, ctx, rows), out); err != nil {
		return []string{failure(err)}
	}
	return show(ctx, out)
}

// setLimit is how many rows of a set are compared.
const setLimit = 6

func (c callee) generate(t testing.TB, ctx *ir.Context, row []string) string {
	g, out := c.f.Generator(), vector.New(c.result)
	err := g.Start(ctx, c.columns(t, ctx, [][]string{row}), 0)
	for range setLimit / 2 {
		if err == nil {
			err = g.Next(out, 2)
		}
	}
	if err != nil {
		return failure(err)
	}
	return strings.Join(show(ctx, out), "|")
}

// aggregate feeds rows to a group, in batches of the given size. With merge set
// each batch goes to an accumulator of its own.
func (c callee) aggregate(t testing.TB, ctx *ir.Context, rows [][]string, group, size int, merge bool) string {
	fresh := func() ir.Accumulator {
		a := c.f.Accumulator(c.args)
		a.Grow(1)
		a.Grow(group + 1)
		return a
	}
	whole := fresh()
	for batch := range slices.Chunk(rows, size) {
		part := whole
		if merge {
			part = fresh()
		}
		var groups []int32
		if group != 0 {
			groups = slices.Repeat([]int32{int32(group)}, len(batch))
		}
		err := part.Add(ctx, groups, c.columns(t, ctx, batch), len(batch))
		if err == nil && merge {
			err = whole.Merge(part, []int32{int32(group)}, []int32{int32(group)})
		}
		if err != nil {
			return failure(err)
		}
	}
	out := result(c.result, group+1)
	if err := whole.Result(0, out); err != nil {
		return failure(err)
	}
	return show(ctx, out)[group]
}
