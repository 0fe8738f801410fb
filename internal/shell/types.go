package shell

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// jsonKind is the kind of JSON value that a scalar becomes.
type jsonKind uint8

const (
	jsonString jsonKind = iota
	jsonNumber
	jsonBoolean
	jsonDocument
)

type jsonType struct {
	kind jsonKind
	// delimiter separates the elements of an array, and is zero for a scalar.
	delimiter byte
}

func kindOf(oid uint32) jsonKind {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID, pgtype.OIDOID:
		return jsonNumber
	case pgtype.BoolOID:
		return jsonBoolean
	case pgtype.JSONOID, pgtype.JSONBOID:
		return jsonDocument
	}
	return jsonString
}

func alignsRight(oid uint32) bool {
	const moneyOID = 790
	return kindOf(oid) == jsonNumber || oid == moneyOID || oid == pgtype.XIDOID || oid == pgtype.XID8OID || oid == pgtype.CIDOID
}

// jsonTypes has the types that the catalog has been asked about.
type jsonTypes map[uint32]jsonType

// lookup takes a type that it does not know for a string.
func (m jsonTypes) lookup(oid uint32) (t jsonType, known bool) {
	builtin, ok := systype.ByOID(sqltype.OID(oid))
	switch {
	case !ok:
		t, known = m[oid]
		return t, known
	case builtin.Element.Base != nil && builtin.Category == sqltype.Array:
		return jsonType{kindOf(uint32(builtin.Element.OID)), ','}, true
	}
	return jsonType{kind: kindOf(oid)}, true
}

func (s *shell) learnTypes(ctx context.Context, oids []uint32) error {
	for _, oid := range oids {
		if _, err := s.learnType(ctx, oid); err != nil {
			return err
		}
	}
	return nil
}

// learnType looks through domains and arrays for the type of the scalars.
func (s *shell) learnType(ctx context.Context, oid uint32) (jsonType, error) {
	t, known := s.types.lookup(oid)
	if known {
		return t, nil
	}
	result, err := s.fetchAside(ctx, `
		SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, CASE WHEN t.typtype <> 'd' THEN t.typdelim END
		FROM pg_catalog.pg_type t WHERE t.oid = $1 AND (t.typtype = 'd' OR t.typcategory = 'A')`, strconv.FormatUint(uint64(oid), 10))
	if err != nil {
		return t, err
	}
	for _, row := range result.Rows {
		inner, err := strconv.ParseUint(string(row[0]), 10, 32)
		if err != nil {
			return t, err
		}
		if t, err = s.learnType(ctx, uint32(inner)); err != nil {
			return t, err
		}
		if delimiter := row[1]; len(delimiter) > 0 {
			if t.delimiter != 0 {
				// The elements are arrays themselves, and stay in their text form.
				t.kind = jsonString
			}
			t.delimiter = delimiter[0]
		}
	}
	s.types[oid] = t
	return t, nil
}
