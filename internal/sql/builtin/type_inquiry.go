package builtin

import (
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// addTypeInquiries adds the functions that tell of types and look names up.
func addTypeInquiries(t *table) {
	t.fn("pg_typeof", of(tAny), tRegtype, ints(func(r *row) (int64, error) {
		return int64(r.args[0].Type.ID()), nil
	}), stable, takesNulls, takesPacked)
	t.fn("format_type", of(tOid, tInt4), tText, texts(formatType), stable, serial, takesNulls)
	t.fn("pg_basetype", of(tRegtype), tRegtype, ints(func(r *row) (int64, error) {
		typ, ok := r.Catalog.TypeByID(sqltype.OID(r.int(0)))
		if !ok {
			r.setNull()
			return 0, nil
		}
		return int64(typ.OID), nil
	}), stable, serial)
	for _, reg := range systype.RegTypes {
		if reg == systype.Regconfig || reg == systype.Regdictionary {
			continue
		}
		m, _ := namingOf(reg)
		t.fn("to_"+reg.Name, of(tText), reg, orNull(func(r *row) (int64, error) {
			id, err := m.read(namesOf(r.Context), r.string(0))
			return int64(id), err
		}), stable, serial)
	}
	t.fn("to_regtypemod", of(tText), tInt4, orNull(func(r *row) (int64, error) {
		typ, err := r.Types.TypeNamed(r.Ctx, r.string(0))
		if typ.Domain != nil {
			return sqltype.NoMod, err
		}
		return int64(typ.Mod), err
	}), stable, serial)

	t.fn("pg_input_is_valid", of(tText, tText), tBool, bools(func(r *row) (bool, error) {
		fault, err := inputFault(r)
		return fault == nil, err
	}), stable, serial)
	info := systype.RecordOf([]sqltype.Field{
		{Name: "message", Type: tText}, {Name: "detail", Type: tText}, {Name: "hint", Type: tText}, {Name: "sql_error_code", Type: tText},
	})
	t.fn("pg_input_error_info", of(tText, tText), info, texts(inputErrorInfo), stable, serial)
	t.nameParams("pg_input_error_info", "value", "type_name")
}

func formatType(r *row, dst []byte) ([]byte, error) {
	t, known := r.Catalog.TypeByID(sqltype.OID(r.int(0)))
	switch {
	case r.isNull(0):
		r.setNull()
		return dst, nil
	case r.int(0) == 0:
		return append(dst, '-'), nil
	case !known:
		return append(dst, "???"...), nil
	case r.isNull(1), !t.IsBuiltin():
	case r.int(1) >= 0:
		t = t.WithMod(int32(r.int(1)))
	case t.Is(tBpchar), t.Is(tBpchar.ArrayOf()):
		// "character" alone would mean character(1).
		return append(dst, strings.Replace(t.SQLName, tBpchar.SQLName, tBpchar.Name, 1)...), nil
	}
	return append(dst, SpellType(r.Catalog, t)...), nil
}

// namesNothing reports whether an error is that of a name that finds no single object.
func namesNothing(err error) bool {
	switch pgerr.CodeOf(err) {
	case pgerr.UndefinedTable, pgerr.UndefinedObject, pgerr.UndefinedFunction, pgerr.AmbiguousFunction, pgerr.InvalidSchemaName,
		pgerr.InvalidName, pgerr.NumericValueOutOfRange, pgerr.InvalidTextRepresentation:
		return true
	default:
		return false
	}
}

// orNull adapts a lookup, so that a name of nothing gives NULL.
func orNull(lookup func(*row) (int64, error)) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		x, err := lookup(r)
		if namesNothing(err) {
			r.setNull()
			return 0, nil
		}
		return x, err
	})
}

// inputFault tells what keeps the first argument from being a value of the type that the
// second names. The error is for failures that are not the value's.
func inputFault(r *row) (*pgerr.Error, error) {
	t, err := r.lastType.get(r.bytes(1), func(name string) (sqltype.Type, error) { return r.Types.TypeNamed(r.Ctx, name) })
	if err != nil {
		return nil, err
	}
	v := vector.New(t)
	err = namesOf(r.Context).TextParser(t)(r.Style, r.bytes(0), v, v.Extend(1))
	if err == nil && t.Contains(func(part sqltype.Type) bool { return part.Domain != nil }) {
		err = r.Types.CheckDomains(r.Ctx, r.string(0), t)
	}
	switch code := pgerr.CodeOf(err); {
	case err == nil:
		return nil, nil
	case namesNothing(err), code[:2] == "22", code[:2] == "23", code == pgerr.ProgramLimitExceeded:
		return pgerr.From(err), nil
	}
	return nil, err
}

func inputErrorInfo(r *row, dst []byte) ([]byte, error) {
	fault, err := inputFault(r)
	if fault == nil {
		return dst, err
	}
	fields := vector.New(tText)
	for _, text := range []string{fault.Message, fault.Detail, fault.Hint, string(fault.Code)} {
		if text == "" {
			fields.AppendNull()
		} else {
			fields.AppendString(text)
		}
		dst = datum.AppendCell(dst, fields, fields.Len()-1)
	}
	return dst, nil
}
