package extsort

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func randomColumn(r *rand.Rand, rows int) *vector.Vector {
	v := new(vector.Vector)
	v.Reset([]sqltype.Type{sqltype.Int8, sqltype.Float8, sqltype.Numeric, sqltype.Text}[r.IntN(4)], rows)
	nulls, scales := r.IntN(3), 1+r.IntN(3)
	for i := range rows {
		v.Words[i] = int64(r.Uint64() >> r.IntN(65))
		if v.Type.Kind == sqltype.Decimal {
			v.SetScale(i, []uint8{2, 0, vector.Wide}[r.IntN(scales)])
		}
		if v.IsSpan(i) {
			v.SetString(i, strings.Repeat(string(rune('a'+i%26)), r.IntN(1<<r.IntN(10))))
		}
		if r.IntN(2) < nulls {
			v.SetNull(i)
		}
	}
	return v
}

func TestBatchesHaveTheFormOfSingleRows(t *testing.T) {
	var (
		r         = rand.New(rand.NewPCG(1, 2))
		strip     Strip
		collector Collector
	)
	for range 200 {
		rows := 1 + r.IntN(3*StripRows)
		var in, out []*vector.Vector
		for range r.IntN(6) {
			in = append(in, randomColumn(r, rows))
			out = append(out, vector.New(in[len(in)-1].Type))
		}
		for row := range rows {
			if row%StripRows == 0 && !strip.Write(in, row, min(StripRows, rows-row)) {
				t.Fatal("a small strip is refused")
			}
			if got, want := strip.Row(row%StripRows), AppendValues(nil, in, row); !bytes.Equal(got, want) || !collector.Add(got) {
				t.Fatalf("row %d is written as %x, want %x", row, got, want)
			}
		}
		collector.Take(out)
		for row := range rows {
			if got, want := AppendValues(nil, out, row), AppendValues(nil, in, row); !bytes.Equal(got, want) {
				t.Fatalf("row %d is read as %x, want %x", row, got, want)
			}
		}
	}
	large := vector.New(sqltype.Text)
	large.AppendBytes(make([]byte, vector.TargetBytes))
	row := AppendValues(nil, []*vector.Vector{large}, 0)
	if strip.Write([]*vector.Vector{large}, 0, 1) || !collector.Add(row) || collector.Add(row) {
		t.Error("a large row must be left to AppendValues, and make a batch of its own")
	}
}
