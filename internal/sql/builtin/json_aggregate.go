package builtin

import (
	"encoding/binary"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addJSONAggregates(t *table, typ sqltype.Type) {
	add := func(name string, kind datum.JSONKind, args []sqltype.Type) {
		for suffix, shape := range jsonShapes(typ, kind) {
			t.aggregate(name+suffix, args, typ, func() ir.Accumulator { return &jsonCollector{jsonShape: shape} }, stable, takesNulls, ordered)
		}
	}
	add(typ.Name+"_agg", datum.JSONArray, of(systype.AnyElement))
	add(typ.Name+"_object_agg", datum.JSONObject, of(tAny, tAny))
}

// jsonCollector converts values as they come, and assembles them for each result.
type jsonCollector struct {
	jsonShape
	// items has, for each row of a group, a key and a value that follow their lengths.
	items  [][]byte
	reader *jsonItemReader
	// nested is set if the values are arrays or rows.
	nested bool
}

func (a *jsonCollector) Grow(n int) { a.items = grow(a.items, n, nil) }

func (a *jsonCollector) Add(c *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	if a.reader == nil {
		a.reader, a.nested = a.jsonShape.reader(c, args), args[0].Type.IsRow() || args[0].Type.Category == sqltype.Array
	}
	added := 0
	for i := range n {
		if a.kind == datum.JSONObject && args[0].IsNull(i) && a.t.Is(tJSONB) {
			return invalidParameter("field name must not be null")
		}
		key, value, err := a.reader.read(args, i)
		if err != nil {
			return err
		}
		items := &a.items[groupOf(groups, i)]
		if len(key)+len(value) > vector.MaxValue-len(*items) {
			return errValueTooLarge
		}
		*items = appendCounted(appendCounted(*items, key), value)
		added += len(key) + len(value) + 2
	}
	return chargeState(c, a, added)
}

func appendCounted(dst, b []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

func cutCounted(items []byte) (b, rest []byte) {
	length, n := binary.Uvarint(items)
	return items[n:][:length], items[n:][length:]
}

func (a *jsonCollector) Merge(ir.Accumulator, []int32, []int32) error {
	return pgerr.Internal("an aggregate of %s cannot be merged", a.t.Name)
}

func (a *jsonCollector) Result(first int, out *vector.Vector) error {
	assembler := jsonAssembler{jsonShape: a.jsonShape, lines: a.nested}
	if a.kind == datum.JSONObject {
		assembler.padding = " "
	}
	for i, items := range a.items[first : first+out.Len()] {
		if items == nil {
			out.SetNull(i)
			continue
		}
		start := len(out.Data)
		for assembler.start(out.Data); len(items) > 0; {
			var key, value []byte
			key, items = cutCounted(items)
			value, items = cutCounted(items)
			if err := assembler.add(key, value); err != nil {
				return err
			}
		}
		data, err := assembler.finish()
		switch {
		case err != nil:
			return err
		case len(data)-start > vector.MaxValue:
			return errValueTooLarge
		case int64(len(data)) > maxGroupBytes:
			return errGroupsTooLarge
		}
		out.Data = data
		out.SetTail(i, start)
	}
	return nil
}
