package systable

import (
	"fmt"
	"strings"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// The tables' columns are a disk format: a change needs a new catalog version.
func TestLayout(t *testing.T) {
	const want = `1 namespaces: id oid, name text
2 relations: id oid, namespace oid, name text, kind int2, persistence int2, method text, query text, replica_identity int2, replica_index oid, generation int8, populated bool
3 functions: id oid, namespace oid, name text, result oid, result_modifier int4, result_collation oid, returns_set bool, volatility int2, strict bool, body text, canonical bool, atomic bool, language int2, procedure bool, security_definer bool, leakproof bool, parallel int2, cost int8, rows int8, settings text
4 constraints: id oid, table oid, namespace oid, name text, kind int2, columns text, expression text, index oid, deferrable bool, initially_deferred bool, validated bool, referenced oid, referenced_columns text, match_full bool, on_update int2, on_delete int2, set_columns text, referring_off bool, referenced_off bool
5 types: id oid, namespace oid, name text, kind int2, over oid, over_modifier int4, over_collation oid, default text, not_null bool, not_null_name text
6 extensions: id oid, namespace oid, name text, version text
7 comments: id oid, object oid, subject int8, text text
8 databases: oid oid, name text, owner oid, acl text, collate text, ctype text, locale text, provider int2, is_template bool, refuses_connections bool, connection_limit int4, comment text
9 roles: id oid, name text, superuser bool, inherit bool, create_role bool, create_database bool, login bool, replication bool, bypass_rls bool, connection_limit int4, verifier text, expires bool, valid_until int8, comment text
10 memberships: id oid, role oid, member oid, grantor oid, admin bool, inherit bool, set bool
11 defaults: object oid, position int4, database oid, role oid, name text, value text
12 triggers: id oid, table oid, name text, function oid, arguments text, timing int2, events int2, for_each_row bool, columns text, when text, old_table text, new_table text, enabled int2, is_constraint bool, deferrable bool, initially_deferred bool, from oid
13 access: id oid, object oid, owner oid, subject int8, acl text
14 default_privileges: id oid, role oid, namespace oid, class int2, acl text
15 labels: object oid, position int4, name text, word int8
16 domain_checks: object oid, position int4, id oid, name text, expression text, validated bool
17 columns: object oid, position int4, name text, type oid, type_modifier int4, type_collation oid, dropped bool, storage int2, compression int2, not_null bool, not_null_name text, default text, generated text, virtual bool, identity int2, statistics int2, missing bytea
18 options: object oid, position int4, name text, value text
19 parameters: object oid, position int4, name text, type oid, type_modifier int4, type_collation oid, default text, mode int2
20 dependencies: object oid, position int4, depends_on oid
21 indexes: object oid, table oid, keys int2, unique bool, nulls_not_distinct bool, deferrable bool, predicate text, valid bool, retired bool, clustered bool
22 index_columns: object oid, position int4, column int2, expression text, descending bool, nulls_first bool, class text, collated bool
23 sequences: object oid, type oid, type_modifier int4, type_collation oid, start int8, increment int8, min int8, max int8, cache int8, cycle bool, owner oid, owner_column int2
24 refreshes: view oid, id int8, at int8, duration int8, rows int8, inserted int8, deleted int8, incremental bool, reason text, signature bytea, bookmark bytea, lapsed text, inputs bytea, definitions bytea
`
	var got strings.Builder
	for i, layout := range layouts {
		var columns []string
		for _, c := range schemaOf(layout.new()).Columns {
			columns = append(columns, c.Name+" "+c.Type.Name)
		}
		fmt.Fprintf(&got, "%d %s: %s\n", i+1, layout.name, strings.Join(columns, ", "))
	}
	if got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestRowsThatMakeNoSenseAreCorruption(t *testing.T) {
	for i, layout := range layouts {
		e := Entry{Object: new(catalog.Namespace)}
		if err := layout.new().attach(&e); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("a row of table %d attached to a schema: %v", i+1, err)
		}
	}
	r := &parameterRow{Param: catalog.Param{Type: sqltype.Type{Base: &sqltype.Base{OID: 1}}}}
	c := codec{direction: decoding, vectors: encode(schemaOf(r), []record{r}).Columns}
	if new(parameterRow).fields(&c); pgerr.CodeOf(c.err) != pgerr.DataCorrupted {
		t.Errorf("an unknown type gave %v", c.err)
	}
}
