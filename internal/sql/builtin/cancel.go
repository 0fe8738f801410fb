package builtin

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// This file lets kernels be cancelled within a batch. Those that work row by row look at
// their context between rows, those that can take more than linear time do so within a
// row, and the slow linear ones are left behind when they are given a huge value.

const (
	// checkBytes is how much a kernel writes between two looks at its context.
	checkBytes = 4 << 10
	// bulkyBytes is the size of an arena in which a single row may be costly.
	bulkyBytes = 128 << 10
	// hugeBytes is the size of a value that keeps a slow function busy for tens of milliseconds.
	hugeBytes = 1 << 20
)

// checkMask says at which rows to look at the context: those that have all its bits.
func checkMask(args []*vector.Vector) int {
	for _, v := range args {
		if len(v.Data) > bulkyBytes || len(v.Data) > 0 && v.Type.Kind == sqltype.Decimal {
			return 0
		}
	}
	return 15
}

// slowFunctions read the whole of a value, several times slower than it can be copied. They
// have no effects. A function that may read only a part must not be here, as it would come
// to cost a copy of the whole.
const slowFunctions = `
	array_positions array_remove array_replace array_reverse array_sample array_shuffle array_sort array_to_json
	array_to_string arraycontained arraycontains arrayoverlap casefold convert convert_from convert_to crypt decode
	digest encode format hmac initcap is_json is_normalized json_array_length json_build_array json_build_object
	json_object json_strip_nulls json_unique jsonb_build_array jsonb_build_object jsonb_object jsonb_pretty
	jsonb_strip_nulls like_escape lower md5 normalize parse_ident quote_ident quote_literal quote_nullable replace
	reverse row_to_json sha224 sha256 sha384 sha512 similar_to_escape string_to_array to_ascii to_char to_json
	to_jsonb translate unicode_assigned unistr upper`

func detachSlowKernels(t *table) {
	var slow []*ir.Func
	for name := range strings.FieldsSeq(slowFunctions) {
		slow = append(slow, t.functions[name]...)
	}
	for _, f := range slices.Concat(t.operators["~~*"], t.operators["!~~*"], t.operators["&&"], t.operators["@>"], t.operators["<@"]) {
		if !f.Args[0].Is(sqltype.JSONB) {
			slow = append(slow, f)
		}
	}
	for _, rule := range []castRule{t.rules.toText, t.rules.fromText, t.rules.elements} {
		slow = append(slow, rule[0], rule[stable])
	}
	for key, c := range t.casts {
		if c.f != nil && (key.from == sqltype.JSONB.Base) != (key.to == sqltype.JSONB.Base) {
			slow = append(slow, c.f)
		}
	}
	for _, f := range slow {
		if !f.Serial {
			f.Kernel = detached(f.Kernel)
		}
	}
}

// detached runs a kernel apart, on a copy of its arguments, if they have a huge value.
func detached(k ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		if !slices.ContainsFunc(args, hasHugeValue) {
			return k(c, args, out)
		}
		own, copies, result := *c, make([]*vector.Vector, len(args)), new(vector.Vector)
		for i, v := range args {
			copies[i] = privateCopy(c.Ctx, v)
		}
		result.Reset(out.Type, out.Len())
		_, err := work.Detach(c.Ctx, func() (struct{}, error) { return struct{}{}, k(&own, copies, result) })
		if err == nil {
			*out = *result
		}
		return err
	}
}

func hasHugeValue(v *vector.Vector) bool {
	return len(v.Data) > hugeBytes && v.Type.Kind == sqltype.Bytes &&
		slices.ContainsFunc(v.Words, func(w int64) bool { return vector.SpanLen(w) > hugeBytes })
}

// privateCopy returns v with an arena of its own, in which rows that shared their bytes
// still do. It gives up once ctx is done.
func privateCopy(ctx context.Context, v *vector.Vector) *vector.Vector {
	moved, size := map[int64]int64{}, 0
	c := new(vector.Vector)
	c.Slice(v, 0, v.Len())
	for i, w := range v.Words {
		if !v.IsSpan(i) {
			continue
		}
		if _, ok := moved[w]; !ok {
			moved[w] = vector.Span(size, vector.SpanLen(w))
			size += vector.SpanLen(w)
		}
		c.Words[i] = moved[w]
	}
	c.Borrow(make([]byte, size))
	for i, w := range v.Words {
		if _, due := moved[w]; !due || !v.IsSpan(i) {
			continue
		}
		delete(moved, w)
		for to, from := c.Bytes(i), v.Bytes(i); len(from) > 0 && ctx.Err() == nil; {
			n := copy(to, from[:min(len(from), hugeBytes)])
			to, from = to[n:], from[n:]
		}
	}
	return c
}
