package parquet

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

const (
	// createdBy has the form that Spark needs before it trusts the bounds of strings.
	createdBy = "barge version 1.0.0"
	// typesKey names a property of the file, whose value is a JSON object of [recordedType].
	typesKey = "barge.types"
	// zerosKey names a property of a chunk, whose value is the size of what
	// [chunkEncoder.writeZeros] wrote, in runs of zerosWidth bits.
	zerosKey   = "barge.zeros"
	zerosWidth = 6
)

func property(properties []pq.KeyValue, key string) string {
	if i := slices.IndexFunc(properties, func(p pq.KeyValue) bool { return p.Key == key }); i >= 0 {
		return properties[i].Value
	}
	return ""
}

// recordedType is the SQL type of a column. Its name is for people: a reader spells the type
// anew from the numbers.
type recordedType struct {
	Name string      `json:"type"`
	OID  sqltype.OID `json:"oid"`
	Mod  int32       `json:"mod"`
}

func recordTypes(fields []*field) string {
	types := map[string]recordedType{}
	for _, f := range fields {
		t := f.typ.WithMod(f.typ.Mod)
		if t.Category == sqltype.Array && t.Element.Domain != nil {
			t = t.Element.WithMod(t.Element.Mod).ArrayOf()
		}
		if t.Base != nil {
			types[f.name] = recordedType{t.String(), t.OID, t.Mod}
		}
	}
	encoded, _ := json.Marshal(types)
	return string(encoded)
}

// resolve returns the type if any database has it, and if Barge would have written it as n. A
// program that changes a file may well keep its properties.
func (r recordedType) resolve(n *node) (sqltype.Type, bool) {
	t, ok := systype.ByOID(r.OID)
	if !ok || t.Contains(func(t sqltype.Type) bool {
		return needsSession(t) || t.Category == sqltype.Pseudo || isAny(t, systype.Unknown, sqltype.Citext, systype.NodeTree)
	}) {
		return t, false
	}
	t = t.WithMod(max(r.Mod, sqltype.NoMod))
	f := newField(n.name, t, nil)
	if f.shape == listShape && n.shape == listShape {
		for f = f.children[0]; n.shape == listShape; {
			n = n.children[0]
		}
	}
	if n.shape != scalarShape {
		return t, false
	}
	if _, isDecimal := annotation(n.element).(*pq.DecimalType); isDecimal && f.digits != nil {
		return t, true
	}
	e := storageOf(f).element
	return t, (&node{element: &e}).String() == n.String()
}

// A Column is what a file says of one of its columns.
type Column struct {
	Name string
	// Type has no Base for Parquet's type of NULLs.
	Type sqltype.Type
	// Reason says where the type comes from.
	Reason string
}

// Rows returns the number that the footer gives.
func (f *File) Rows() (n int64) {
	for _, g := range f.footer.Groups {
		n += g.Rows
	}
	return n
}

// Describe returns the columns, each with a type that holds all that it can have.
func (f *File) Describe() ([]Column, error) {
	var recorded map[string]recordedType
	if json.Unmarshal([]byte(property(f.footer.Properties, typesKey)), &recorded) != nil {
		recorded = nil
	}
	columns := make([]Column, len(f.columns))
	for i, n := range f.columns {
		if t, ok := recorded[n.name].resolve(n); ok {
			columns[i] = Column{n.name, t, "recorded in the file by Barge"}
			continue
		}
		t, remark, err := f.typeOf(n)
		if err != nil {
			return nil, err
		}
		columns[i] = Column{n.name, t, "Parquet " + n.String() + remark}
	}
	return columns, nil
}

func (f *File) typeOf(n *node) (t sqltype.Type, remark string, err error) {
	if n.shape == listShape && n.children[0].shape == scalarShape {
		if t, remark, err = f.typeOf(n.children[0]); t.Base == nil {
			t = sqltype.Text
		}
		return t.ArrayOf(), remark, err
	}
	// Lists of lists need not be rectangular.
	if n.shape != scalarShape {
		return sqltype.JSONB, "", nil
	}
	m, err := meaningOf(n, sqltype.Type{})
	if err != nil {
		return t, "", err
	}
	unit := n.unit
	if unit != 0 {
		remark = " marked as a duration"
	}
	switch a := annotation(n.element).(type) {
	case *pq.NullType:
		return t, "", nil
	case *pq.JsonType:
		return sqltype.JSON, "", nil
	case *pq.TimestampType:
		unit = a.Unit.Value.Duration()
	case *pq.TimeType:
		// Other writers mark every time of day as UTC.
		if unit = a.Unit.Value.Duration(); a.IsAdjustedToUTC && strings.HasPrefix(f.footer.CreatedBy, "DuckDB") {
			m.typ = sqltype.Timetz
		}
	}
	if unit == time.Nanosecond {
		remark += ", rounded to microseconds"
	}
	return m.typ, remark, nil
}

// Renamed returns what to put after the first bytes of the file to give each column a new name.
// That footer has only what Barge reads.
func (f *File) Renamed(names []string) (first int64, rest []byte, err error) {
	renamed := f.footer
	renamed.Schema = slices.Clone(renamed.Schema)
	next := 0
	for i := range renamed.Schema {
		if next < len(f.columns) && f.columns[next].element == &f.footer.Schema[i] {
			renamed.Schema[i].Name = names[next]
			// The older form of a list can be known by the name of its parent.
			if f.columns[next].shape == listShape && i+1 < len(renamed.Schema) && f.columns[next].element.NumChildren.V == 1 {
				if inner := &renamed.Schema[i+1]; inner.RepetitionType.V == pq.Repeated && inner.Name == f.columns[next].name+"_tuple" {
					inner.Name = "array"
				}
			}
			next++
		}
	}
	encoded, err := thrift.Marshal(&compact, &renamed)
	return f.pages.Size(), appendTrailer(encoded), err
}
