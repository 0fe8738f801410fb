package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

type shape uint8

const (
	scalarShape shape = iota
	listShape
	// mapShape is a list whose element is a structure of a key and a value.
	mapShape
	structShape
)

// A node is a column or a part of one, without the groups that only wrap a list.
type node struct {
	name  string
	shape shape
	// def is the least definition level at which the node is not NULL. A list has elements
	// from the next one, and goes on at entries whose repetition level is rep.
	def, rep int32
	children []*node
	element  *pq.SchemaElement
	// leaf is a scalar's position among the chunks of a row group.
	leaf int
	// unit is set for a duration.
	unit time.Duration
}

// check refuses what cannot be read, which matters only in a column that is wanted.
func (n *node) check(column string) error {
	if _, ok := n.element.LogicalType.Value.(*pq.VariantType); ok {
		return pgerr.New(pgerr.FeatureNotSupported, `Parquet type VARIANT of column "%s" is not supported`, column).
			WithHint("Write the column as JSON, or list the other columns to load.")
	}
	if n.shape != scalarShape && len(n.children) == 0 {
		return pgerr.New(pgerr.FeatureNotSupported, `Parquet group without fields in column "%s" is not supported`, column)
	}
	for _, child := range n.children {
		if err := child.check(column); err != nil {
			return err
		}
	}
	return nil
}

// schemaReader walks the elements of a schema, which are listed depth first.
type schemaReader struct {
	rest   []pq.SchemaElement
	leaves int
}

var errSchema = damaged("Its schema is not valid.")

func (f *File) readSchema() (err error) {
	if len(f.footer.Schema) == 0 {
		return errSchema
	}
	r := schemaReader{rest: f.footer.Schema[1:]}
	if f.columns, err = r.fields(&f.footer.Schema[0], 0, 0, 0); err != nil {
		return err
	}
	if f.leaves = r.leaves; len(r.rest) > 0 {
		return errSchema
	}
	f.findDurations()
	return nil
}

func (r *schemaReader) fields(group *pq.SchemaElement, def, rep int32, depth int) (fields []*node, err error) {
	if depth > maxDepth {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "schema of the Parquet file is nested more than %d levels deep", maxDepth)
	}
	for range group.NumChildren.V {
		field, err := r.field(def, rep, depth)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func (r *schemaReader) field(def, rep int32, depth int) (n *node, err error) {
	if len(r.rest) == 0 || datum.CheckUTF8([]byte(r.rest[0].Name)) != nil {
		return nil, errSchema
	}
	e := &r.rest[0]
	r.rest = r.rest[1:]
	switch e.RepetitionType.V {
	case pq.Required:
	case pq.Optional:
		def++
	case pq.Repeated:
		def, rep = def+1, rep+1
	default:
		return nil, errSchema
	}
	n = &node{name: e.Name, def: def, rep: rep, element: e}
	if e.Type.Valid && e.NumChildren.V == 0 {
		n.leaf = r.leaves
		r.leaves++
	} else {
		if n.children, err = r.fields(e, def, rep, depth+1); err != nil {
			return nil, err
		}
		n.shape = structShape
		n.unwrap()
	}
	if e.RepetitionType.V == pq.Repeated {
		n = &node{name: e.Name, shape: listShape, def: def - 1, rep: rep, children: []*node{n}, element: e}
	}
	return n, nil
}

// unwrap turns a group that is annotated as a list or a map into one.
func (n *node) unwrap() {
	if len(n.children) != 1 || n.children[0].element.RepetitionType.V != pq.Repeated {
		return
	}
	repeated := n.children[0]
	item := repeated.children[0]
	switch annotation(n.element).(type) {
	case *pq.ListType:
		// In the older form with two levels, the repeated field is itself the element.
		if item.shape == structShape && len(item.children) == 1 && item.name != "array" && item.name != n.name+"_tuple" &&
			item.children[0].element.RepetitionType.V != pq.Repeated {
			item = item.children[0]
		}
		n.shape = listShape
	case *pq.MapType:
		if n.shape = listShape; item.shape == structShape && len(item.children) == 2 {
			n.shape = mapShape
		} else if item.shape == structShape && len(item.children) == 1 {
			item = item.children[0]
		}
	default:
		return
	}
	n.rep, n.children = repeated.rep, []*node{item}
}

var (
	millis = pq.TimeUnit{Value: &pq.MilliSeconds{}}
	micros = pq.TimeUnit{Value: &pq.MicroSeconds{}}

	// converted has the meanings of the older annotations.
	converted = map[deprecated.ConvertedType]pq.LogicalTypeValue{
		deprecated.UTF8:            &pq.StringType{},
		deprecated.Map:             &pq.MapType{},
		deprecated.MapKeyValue:     &pq.MapType{},
		deprecated.List:            &pq.ListType{},
		deprecated.Enum:            &pq.EnumType{},
		deprecated.Date:            &pq.DateType{},
		deprecated.TimeMillis:      &pq.TimeType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimeMicros:      &pq.TimeType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.TimestampMillis: &pq.TimestampType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimestampMicros: &pq.TimestampType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.Uint8:           &pq.IntType{BitWidth: 8},
		deprecated.Uint16:          &pq.IntType{BitWidth: 16},
		deprecated.Uint32:          &pq.IntType{BitWidth: 32},
		deprecated.Uint64:          &pq.IntType{BitWidth: 64},
		deprecated.Int8:            &pq.IntType{BitWidth: 8, IsSigned: true},
		deprecated.Int16:           &pq.IntType{BitWidth: 16, IsSigned: true},
		deprecated.Json:            &pq.JsonType{},
		deprecated.Interval:        &intervalType{},
	}
)

// intervalType stands for the one annotation that has only the older form.
type intervalType struct{}

func (*intervalType) FieldID() int16 { return 9 }
func (*intervalType) String() string { return "INTERVAL" }

// annotation returns the logical type of an element, or nil.
func annotation(e *pq.SchemaElement) pq.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	}
	return converted[e.ConvertedType.V]
}

func (n *node) isJSON() bool {
	_, ok := annotation(n.element).(*pq.JsonType)
	return ok && n.shape == scalarShape
}

// String names the node's type in Parquet's terms.
func (n *node) String() string {
	switch a := annotation(n.element); {
	case n.shape == listShape:
		return "LIST of " + n.children[0].String()
	case n.shape == mapShape:
		return "MAP"
	case n.shape == structShape:
		return "STRUCT"
	case a != nil:
		return a.String()
	}
	return n.element.Type.V.String()
}
