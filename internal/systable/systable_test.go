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
2 relations: id oid, namespace oid, name text, kind int2, persistence int2, method text, query text, generation int8, populated bool
3 functions: id oid, namespace oid, name text, result oid, result_modifier int4, returns_set bool, volatility int2, strict bool, body text, canonical bool
4 constraints: id oid, table oid, namespace oid, name text, kind int2, columns text, expression text, index oid, deferrable bool, initially_deferred bool, validated bool, referenced oid, referenced_columns text, match_full bool, on_update int2, on_delete int2, set_columns text
5 columns: object oid, position int2, name text, type oid, type_modifier int4, dropped bool, storage int2, compression int2, not_null bool, not_null_name text, default text, generated text, identity int2
6 options: object oid, position int2, name text, value text
7 parameters: object oid, position int2, name text, type oid, type_modifier int4, default text
8 dependencies: object oid, position int2, depends_on oid
9 indexes: object oid, table oid, keys int2, unique bool, nulls_not_distinct bool, deferrable bool, predicate text, valid bool, retired bool, clustered bool
10 index_columns: object oid, position int2, column int2, expression text, descending bool, nulls_first bool, class text
11 sequences: object oid, type oid, type_modifier int4, start int8, increment int8, min int8, max int8, cache int8, cycle bool, owner oid, owner_column int2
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
