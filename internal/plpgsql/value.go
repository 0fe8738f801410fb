package plpgsql

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func nullValue(t sqltype.Type) *vector.Vector { return ir.Null(t).Value }

func intValue(t sqltype.Type, x int64) *vector.Vector { return ir.Int(t, x).Value }

func textValue(s string) *vector.Vector {
	v := vector.New(sqltype.Text)
	v.AppendString(s)
	return v
}

// clear gives a slot a declared type, and NULL for a value.
func (f *frame) clear(slot int, t sqltype.Type) {
	f.declared[slot] = t
	f.values[slot].Reset(t, 1)
	f.values[slot].SetNull(0)
}

// store copies v into a slot, as a value of type t.
func (f *frame) store(slot int, t sqltype.Type, v *vector.Vector) error {
	f.scratch.Reset(t, 1)
	room := cap(f.scratch.Data)
	f.scratch.Set(0, v, 0)
	if data := f.scratch.Data; cap(data) > max(room, maxKept) {
		if err := mem.Charge(f.host.Memory(), &data[0], cap(data)); err != nil {
			f.scratch.Data = nil
			return err
		}
	}
	f.scratch, f.values[slot] = f.values[slot], f.scratch
	return nil
}

func (f *frame) storeInt(slot int, t sqltype.Type, x int64) {
	f.values[slot].Reset(t, 1)
	f.values[slot].Words[0] = x
}

// define gives a variable both the type and the value of v.
func (f *frame) define(to *variable, v *vector.Vector) error {
	f.declared[to.slot] = v.Type
	return f.store(to.slot, v.Type, v)
}

func (f *frame) setFound(found bool) {
	if f.storeInt(foundSlot, sqltype.Bool, 0); found {
		f.values[foundSlot].Words[0] = 1
	}
}

// set converts v to the type of a variable, and stores it.
func (f *frame) set(to *variable, v *vector.Vector) (err error) {
	if to.notNull && v.IsNull(0) {
		return pgerr.New(pgerr.NullValueNotAllowed, `null value cannot be assigned to variable "%s" declared NOT NULL`, to.name)
	}
	t := f.declared[to.slot]
	switch v = shaped(v); {
	case t != systype.Record:
		if v, err = f.convert(v, t); err != nil {
			return err
		}
	case v.Type.IsRow():
		t = v.Type
	case v.IsNull(0):
		f.clear(to.slot, t)
		return nil
	default:
		return pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	}
	return f.store(to.slot, t, v)
}

// assign sets a variable, or one of its fields.
func (f *frame) assign(to target, v *vector.Vector) (err error) {
	if to.field == "" {
		return f.set(to.variable, v)
	}
	current := f.values[to.slot]
	i, err := bind.VariableField(to.name, current.Type, to.field)
	if err != nil {
		return err
	}
	t := current.Type
	fields := splitRow(current)
	if fields[i], err = f.convert(v, t.Fields[i].Type); err != nil {
		return err
	}
	return f.set(to.variable, joinRow(t.WithMod(t.Mod), fields))
}

// assignRow spreads a row over some targets, or gives all of it to a single one that
// is a row. Targets beyond its fields get NULL.
func (f *frame) assignRow(targets []target, r *row) error {
	if to := targets[0]; len(targets) == 1 && to.field == "" && f.declared[to.slot].IsRow() {
		return f.set(to.variable, r.whole())
	}
	for i, to := range targets {
		if err := f.assign(to, fieldOrNull(r.fields, i)); err != nil {
			return err
		}
	}
	return nil
}

func fieldOrNull(fields []*vector.Vector, i int) *vector.Vector {
	if i < len(fields) {
		return fields[i]
	}
	return nullValue(sqltype.Text)
}

// row is one row of a result, which is NULL in every field until it is loaded.
type row struct {
	fields []*vector.Vector
	record vector.Vector
}

func recordOf(columns []ir.Column) sqltype.Type {
	fields := make([]sqltype.Field, len(columns))
	for i, c := range columns {
		fields[i] = sqltype.Field{Name: c.Name, Type: c.Type}
	}
	return systype.RecordOf(fields)
}

func newRow(record sqltype.Type) *row {
	r := &row{fields: make([]*vector.Vector, len(record.Fields))}
	r.record.Type = record
	for i, field := range record.Fields {
		r.fields[i] = nullValue(field.Type)
	}
	return r
}

func (r *row) load(b *vector.Batch, i int) {
	for j, v := range r.fields {
		v.Reset(v.Type, 1)
		v.Set(0, b.Columns[j], i)
	}
}

// whole returns the row as one value, which is valid until the next call.
func (r *row) whole() *vector.Vector {
	v := &r.record
	v.Reset(v.Type, 1)
	v.Data = datum.AppendRow(v.Data, r.fields, 0)
	v.SetTail(0, 0)
	return v
}

// splitRow returns the fields of a value of a known shape. Dropped ones are nil.
func splitRow(v *vector.Vector) []*vector.Vector {
	fields, vectors := make([]*vector.Vector, len(v.Type.Fields)), make([]vector.Vector, len(v.Type.Fields))
	for i, field := range v.Type.Fields {
		if !field.Dropped {
			fields[i], vectors[i].Type = &vectors[i], field.Type
		}
	}
	datum.ReadRow(v.Bytes(0), fields)
	return fields
}

func liveFields(v *vector.Vector) []*vector.Vector {
	return slices.DeleteFunc(splitRow(v), func(field *vector.Vector) bool { return field == nil })
}

func joinRow(t sqltype.Type, fields []*vector.Vector) *vector.Vector {
	v := vector.New(t)
	v.Data = datum.AppendRow(nil, fields, 0)
	v.SetTail(v.Extend(1), 0)
	return v
}

// shaped gives a record the type of the row that it holds, and leaves other values alone.
func shaped(v *vector.Vector) *vector.Vector {
	if v.Type.Base != systype.Record.Base || v.IsNull(0) {
		return v
	}
	shape, row := datum.CutRecord(v.Bytes(0))
	v = vector.New(shape.Type)
	v.AppendBytes(row)
	return v
}

func asRecord(row *vector.Vector) (*vector.Vector, error) {
	if row.IsNull(0) {
		return nullValue(systype.Record), nil
	}
	v, shape := vector.New(systype.Record), datum.ShapeOf(row.Type)
	v.AppendBytes(shape.AppendRecord(nil, row.Bytes(0)))
	return v, shape.CheckNesting(row.Bytes(0))
}

// conversion is a pair of types.
type conversion struct{ from, to sqltype.Type }

// maxConversions bounds their cache, since altered and anonymous types keep coming.
const maxConversions = 256

// convert returns v as a value of type t, though not always labelled so. It uses the
// assignment cast or, failing that, the text form. Rows are converted field by field.
func (f *frame) convert(v *vector.Vector, t sqltype.Type) (_ *vector.Vector, err error) {
	if fits(v.Type, t) {
		return v, nil
	}
	switch v = shaped(v); {
	case v.Type.Category == sqltype.Composite && t.Base == systype.Record.Base:
		return asRecord(v)
	case v.Type.IsRow() && t.Category == sqltype.Composite:
		if v, err = f.convertRow(v, t.WithMod(t.Mod)); err != nil || t.Domain == nil {
			return v, err
		}
	}
	in, key := f.interpreter, conversion{v.Type, t}
	q := in.conversions[key]
	if q == nil {
		if in.conversions == nil || len(in.conversions) == maxConversions {
			in.conversions = map[conversion]*query{}
		}
		q = &query{bind: func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
			return bind.Conversion(ctx, env, key.from, key.to)
		}}
		in.conversions[key] = q
	}
	return f.evalOver(q, &vector.Batch{Columns: []*vector.Vector{v}, Rows: 1})
}

// fits reports whether every value of one type is a value of another as it stands.
func fits(from, to sqltype.Type) bool {
	return from == to || from.Is(to) && (to.Mod == sqltype.NoMod || to.Mod == from.Mod) && (to.Domain == nil || to.ID() == from.ID())
}

func (f *frame) convertRow(v *vector.Vector, t sqltype.Type) (*vector.Vector, error) {
	if v.IsNull(0) {
		return nullValue(t), nil
	}
	from, to, next := liveFields(v), make([]*vector.Vector, len(t.Fields)), 0
	for i, field := range t.Fields {
		if field.Dropped {
			continue
		}
		given := fieldOrNull(from, next)
		converted, err := f.convert(given, field.Type)
		if err != nil {
			return nil, err
		}
		if to[i], next = converted, next+1; converted != given {
			// The next field may go through the same conversion.
			to[i] = converted.Clone()
		}
	}
	return joinRow(t, to), nil
}
