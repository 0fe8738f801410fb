package table

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A sink is a writer that keeps the last batch.
type sink struct {
	tableam.Writer
	last *vector.Batch
}

func (s *sink) Part(int) tableam.Part     { return s }
func (*sink) Close(context.Context) error { return nil }

func (s *sink) Append(_ context.Context, b *vector.Batch) error {
	s.last = b
	return nil
}

// open returns a part for a table (a text NOT NULL, a dropped column, b text NOT NULL, c text).
func open() (tableam.Part, *sink) {
	rel := &catalog.Relation{
		Name: "t",
		Schema: &tableam.Schema{Columns: []tableam.Column{
			{Name: "a", Type: sqltype.Text}, {Dropped: true}, {Name: "b", Type: sqltype.Text}, {Name: "c", Type: sqltype.Text},
		}},
		Rules: []catalog.ColumnRules{{NotNull: true}, {NotNull: true}, {NotNull: true}, {}},
	}
	s := new(sink)
	return NewWriter(Target{Relation: rel, Namespace: "s"}, s).Part(0), s
}

// texts makes NULLs of empty strings.
func texts(values ...string) *vector.Vector {
	v := vector.New(sqltype.Text)
	for _, s := range values {
		if s == "" {
			v.AppendNull()
		} else {
			v.AppendString(s)
		}
	}
	return v
}

func TestFirstSelectedViolationIsReported(t *testing.T) {
	part, _ := open()
	long := "x" + strings.Repeat("é", 40)
	b := &vector.Batch{
		Columns: []*vector.Vector{texts("", "1", long, ""), texts("", "2", "", "3"), texts("", "", "", "")},
		Rows:    4, Sel: []int32{1, 2, 3},
	}
	err := part.Append(t.Context(), b)
	row, ok := errors.AsType[*RowError](err)
	want := pgerr.Error{
		Code: pgerr.NotNullViolation, Message: `null value in column "b" of relation "t" violates not-null constraint`,
		Detail: "Failing row contains (x" + strings.Repeat("é", 31) + "..., null, null).", Schema: "s", Table: "t", Column: "b",
	}
	if !ok || row.Row != 2 || *pgerr.From(err) != want {
		t.Fatalf("got %#v in %#v", pgerr.From(err), row)
	}
	b.Sel = b.Sel[:1]
	if err := part.Append(t.Context(), b); err != nil {
		t.Error(err)
	}
}

type stored struct {
	values  *vector.Vector
	decoded bool
}

func (s *stored) MayHaveNulls() bool { return s.values.HasNulls() }

func (s *stored) Decode(dst *vector.Vector) error {
	s.decoded = true
	dst.Append(s.values, nil)
	return nil
}

func TestStoredColumnsAreDecodedOnlyIfTheyMayViolate(t *testing.T) {
	part, sink := open()
	columns := []*stored{{values: texts("1", "2")}, {values: texts("3", "")}, {values: texts("", "")}}
	b := &vector.Batch{Rows: 2, Sel: []int32{0}}
	for _, c := range columns {
		v := new(vector.Vector)
		v.SetStored(sqltype.Text, c)
		b.Columns = append(b.Columns, v)
	}
	if err := part.Append(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	if columns[0].decoded || !columns[1].decoded || columns[2].decoded {
		t.Errorf("decoded: %v, %v, %v", columns[0].decoded, columns[1].decoded, columns[2].decoded)
	}
	if got := sink.last.Columns; len(got) != 4 || got[1] != nil || got[2] != b.Columns[1] || sink.last.Len() != 1 {
		t.Errorf("the method got %+v", sink.last)
	}
	if allocs := testing.AllocsPerRun(10, func() { _ = part.Append(t.Context(), b) }); allocs != 0 {
		t.Errorf("%v allocations for a batch", allocs)
	}
}
