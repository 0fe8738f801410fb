package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func provideInquiries() {
	provideTest("pg_type_is_visible", systype.Oid, func(s *Source, id catalog.OID) (bool, bool) {
		_, known := s.Catalog.TypeByID(id)
		name, _ := s.Catalog.VisibleTypeName(id)
		return name.Schema == "", known
	})
	provideTest("pg_function_is_visible", systype.Oid, func(s *Source, id catalog.OID) (bool, bool) {
		switch r, known := s.routine(id); {
		case !known:
			return false, false
		case r.builtin != nil:
			return r.builtin.Extension == "" || s.Catalog.FindsExtension(r.builtin.Extension, ""), true
		default:
			return builtin.FunctionIsVisible(s.Catalog, r.Function), true
		}
	})
	provideTest("pg_collation_is_visible", systype.Oid, func(_ *Source, id catalog.OID) (bool, bool) {
		return true, slices.ContainsFunc(collation.All(), func(c collation.Description) bool { return c.OID == id })
	})
	provideTest("pg_relation_is_publishable", systype.Regclass, func(s *Source, id catalog.OID) (bool, bool) {
		r := s.relation(id)
		return r != nil && r.Kind == catalog.Table && r.Persistence == catalog.Permanent && !r.IsSystem(), r != nil
	})
	provideTest("pg_is_other_temp_schema", systype.Oid, func(s *Source, id catalog.OID) (bool, bool) { return s.isOthers(id), true })
	provideWord("pg_my_temp_schema", systype.Oid, func(c call) (int64, bool, error) {
		if own := c.Catalog.TemporarySchema(); own != nil {
			return int64(own.OID), true, nil
		}
		return 0, true, nil
	})
	provideWord("pg_database_size", sqltype.Int8, databaseSize, systype.Name)
	provideWord("pg_database_size", sqltype.Int8, databaseSize, systype.Oid)
	provideWord("pg_tablespace_size", sqltype.Int8, tablespaceSize, systype.Name)
	provideWord("pg_tablespace_size", sqltype.Int8, tablespaceSize, systype.Oid)
	provideText("pg_export_snapshot", 0, func(c call) (string, error) { return c.Txn.ExportSnapshot(), nil }).volatile()
	provide("pg_tablespace_location", 1, []sqltype.Type{systype.Oid}, sqltype.Text, func(c call, out *vector.Vector) error {
		if out.SetString(c.row, ""); c.id(0) != defaultTablespace && c.id(0) != 0 {
			return pgerr.New(pgerr.UndefinedObject, "tablespace with OID %d does not exist", c.id(0))
		}
		return nil
	})

	provide("pg_encoding_to_char", 1, []sqltype.Type{sqltype.Int4}, systype.Name, func(c call, out *vector.Vector) error {
		if n := c.int(0); n >= 0 && n < len(encodings) {
			out.SetString(c.row, encodings[n])
		} else {
			out.SetString(c.row, "")
		}
		return nil
	})
	provideWord("pg_char_to_encoding", sqltype.Int4, func(c call) (int64, bool, error) {
		bare := strings.NewReplacer("_", "", "-", "").Replace
		return int64(slices.IndexFunc(encodings, func(name string) bool { return strings.EqualFold(bare(name), bare(c.text(0))) })), true, nil
	}, systype.Name)
}

// encodings is in the order of PostgreSQL's numbers. Only UTF8 can be stored.
var encodings = strings.Fields(`SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL LATIN1 LATIN2 LATIN3 LATIN4 LATIN5
	LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252 ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8
	WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004`)

// isOthers reports whether a schema holds the temporary objects of another session.
func (s *Source) isOthers(schema catalog.OID) bool {
	n := s.Catalog.NamespaceByID(schema)
	return n != nil && n.Temporary && n != s.Catalog.TemporarySchema()
}

// database finds one by its name, which must exist, or by its id, which gives nil if it does not.
func (c call) database(arg int) (*engine.Engine, error) {
	for _, e := range c.Txn.Engine().Databases() {
		if d := e.Database(); c.isText(arg) && d.Name == c.text(arg) || !c.isText(arg) && d.Number == c.id(arg) {
			return e, nil
		}
	}
	if c.isText(arg) {
		return nil, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, c.text(arg))
	}
	return nil, nil
}

func databaseSize(c call) (int64, bool, error) {
	switch e, err := c.database(0); {
	case err != nil:
		return 0, false, err
	case e == nil:
		return 0, false, pgerr.New(pgerr.UndefinedObject, "database with OID %d does not exist", c.id(0))
	case !c.Catalog.Rights().Inherits(catalog.ReadAllStatsRole):
		return e.Size(), true, c.Catalog.Rights().Check(e.Database(), catalog.MayConnect)
	default:
		return e.Size(), true, nil
	}
}

func tablespaceSize(c call) (size int64, _ bool, _ error) {
	if c.isText(0) && c.text(0) != "pg_default" {
		return 0, false, pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, c.text(0))
	} else if !c.isText(0) && c.id(0) != defaultTablespace {
		return 0, false, pgerr.New(pgerr.UndefinedObject, "tablespace with OID %d does not exist", c.id(0))
	}
	for _, e := range c.Txn.Engine().Databases() {
		size += e.Size()
	}
	return size, true, nil
}
