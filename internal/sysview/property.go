package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// provideProperties adds the functions that tell one fact about a relation.
func provideProperties() {
	provideIndexProperties()
	provideUpdatability()
	provideWord("pg_get_replica_identity_index", systype.Regclass, func(c call) (int64, bool, error) {
		r := c.relation(c.id(0))
		if r == nil {
			return 0, false, nil
		}
		if key := r.PrimaryKey(); key != nil && !key.Deferrable && (r.ReplicaIdentity == 0 || r.ReplicaIdentity == 'd') {
			return int64(key.Index), true, nil
		}
		return int64(r.ReplicaIndex), r.ReplicaIndex != 0, nil
	}, systype.Regclass)
	provideWord("pg_relation_filenode", systype.Oid, func(c call) (int64, bool, error) {
		r := c.relation(c.id(0))
		if r == nil {
			return 0, false, nil
		}
		snapshot := c.Txn.Latest()
		defer snapshot.Release()
		id := uint32(c.Txn.StorageID(r, snapshot))
		return int64(id), id != 0, nil
	}, systype.Regclass)
	provide("oidvectortypes", 1, []sqltype.Type{systype.OidVector}, sqltype.Text, func(c call, out *vector.Vector) error {
		out.SetString(c.row, strings.Join(each(c.elements(0).Words, func(id int64) string {
			if t, ok := c.Catalog.TypeByID(catalog.OID(id)); ok {
				return builtin.SpellType(c.Catalog, t)
			}
			return "???"
		}), ", "))
		return nil
	})
	provideRows("pg_options_to_table", []sqltype.Type{systype.TextArray}, options,
		cheap("option_name", sqltype.Text, func(_ *Source, o []string, out *vector.Vector) { out.AppendString(o[0]) }),
		cheap("option_value", sqltype.Text, func(_ *Source, o []string, out *vector.Vector) {
			if len(o) == 1 {
				out.AppendNull()
			} else {
				out.AppendString(o[1])
			}
		}))
}

// options splits each element of an array into a name and perhaps a value.
func options(c call) (rows [][]string, _ error) {
	elements := c.elements(0)
	for i := range elements.Len() {
		if elements.IsNull(i) {
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "null array element not allowed in this context")
		}
		rows = append(rows, strings.SplitN(string(elements.Bytes(i)), "=", 2))
	}
	return rows, nil
}

func provideIndexProperties() {
	// property adds a function whose last argument names a property, and is NULL for any other.
	property := func(name string, known func(call) map[string]bool, args ...sqltype.Type) {
		provideWord(name, sqltype.Bool, func(c call) (int64, bool, error) {
			has, ok := known(c)[strings.ToLower(c.text(len(args)))]
			return choose[int64](has, 1, 0), ok, nil
		}, append(args, sqltype.Text)...)
	}
	property("pg_indexam_has_property", func(c call) map[string]bool {
		return choose(c.id(0) == btreeID, map[string]bool{
			"can_order": true, "can_unique": true, "can_multi_col": true, "can_exclude": false, "can_include": true,
		}, nil)
	}, systype.Oid)
	property("pg_index_has_property", func(c call) map[string]bool {
		_, ok := c.index(c.id(0))
		return choose(ok, map[string]bool{"clusterable": true, "index_scan": true, "bitmap_scan": false, "backward_scan": true}, nil)
	}, systype.Regclass)
	property("pg_index_column_has_property", func(c call) map[string]bool {
		x, ok := c.index(c.id(0))
		switch position := c.int(1); {
		case !ok || position < 1 || position > len(x.Columns):
			return nil
		case position > x.Keys:
			return map[string]bool{"orderable": false, "distance_orderable": false, "returnable": true}
		default:
			key := x.Columns[position-1]
			return map[string]bool{
				"asc": !key.Desc, "desc": key.Desc, "nulls_first": key.NullsFirst, "nulls_last": !key.NullsFirst,
				"orderable": true, "distance_orderable": false, "returnable": true, "search_array": true, "search_nulls": true,
			}
		}
	}, systype.Regclass, sqltype.Int4)
}

// The bits by which pg_relation_is_updatable reports the commands that a relation takes.
const takesUpdate, takesInsert, takesDelete = 4, 8, 16

// commands returns those that the first argument takes, for one column or any. The last
// argument says whether INSTEAD OF triggers count.
func (c call) commands(column int) (bits int64, _ error) {
	r := c.relation(c.id(0))
	switch {
	case r == nil || kindOf(r) != catalog.Table && r.Kind != catalog.View:
		return 0, nil
	case r.Kind == catalog.Table:
		return takesUpdate | takesInsert | takesDelete, nil
	}
	for event, bit := range map[catalog.Events]int64{catalog.OnUpdate: takesUpdate, catalog.OnInsert: takesInsert, catalog.OnDelete: takesDelete} {
		bits |= choose(c.flagOrFalse(len(c.args)-1) && r.HasRowTrigger(catalog.InsteadOf, event), bit, 0)
	}
	columns, simple, err := bind.ViewUpdatability(c.statement.Ctx, c.speller(len(c.args)).env, r)
	assignable := choose(column == catalog.WholeObject, slices.Contains(columns, true), column >= 0 && column < len(columns) && columns[column])
	return bits | choose[int64](simple, takesDelete, 0) | choose[int64](assignable, takesUpdate|takesInsert, 0), err
}

func provideUpdatability() {
	provideWord("pg_relation_is_updatable", sqltype.Int4, func(c call) (int64, bool, error) {
		bits, err := c.commands(catalog.WholeObject)
		return bits, true, err
	}, systype.Regclass, sqltype.Bool)
	provideWord("pg_column_is_updatable", sqltype.Bool, func(c call) (int64, bool, error) {
		bits, err := c.commands(c.int(1) - 1)
		return choose[int64](c.int(1) > 0 && bits&takesUpdate != 0 && bits&takesDelete != 0, 1, 0), true, err
	}, systype.Regclass, sqltype.Int2, sqltype.Bool)
}
