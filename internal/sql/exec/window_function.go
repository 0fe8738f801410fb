package exec

import (
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// windowFunction computes a function that is not an aggregate.
type windowFunction struct {
	kind   ir.WindowFunc
	framer *framer
	cursor *spoolCursor
	args   []windowArgument
	// buckets is the argument of ntile in the partition's first row, or 0 for NULL.
	buckets int64

	// values has each value once for a run of rows that share it, and index says which.
	values, out vector.Vector
	index       []int32
}

// windowArgument is a constant, or else the position of a column.
type windowArgument struct {
	constant *vector.Vector
	at       int
}

// in returns where the argument's value for a row of a batch is.
func (a windowArgument) in(b *vector.Batch, row int) (*vector.Vector, int) {
	if a.constant != nil {
		return a.constant, 0
	}
	return b.Columns[a.at], row
}

func newWindowFunction(s *windowStage, call plan.WindowCall, layout []ir.Column) *windowFunction {
	f := &windowFunction{kind: call.Func.Window, framer: s.framer, cursor: s.newCursor()}
	f.values.Type, f.out.Type = call.Type, call.Type
	for _, arg := range call.Args {
		if c, ok := arg.(*ir.Const); ok {
			f.args = append(f.args, windowArgument{constant: c.Value})
		} else {
			f.args = append(f.args, windowArgument{at: position(layout, arg.(*ir.Ref).Column.ID)})
		}
	}
	return f
}

func (f *windowFunction) compute(p *windowPage) (*vector.Vector, error) {
	f.out.Reset(f.values.Type, p.Rows)
	words, floats := f.out.Words, f.out.Floats()
	switch f.kind {
	case ir.RowNumber:
		for i := range words {
			words[i] = p.first + int64(i) - p.places[i].partition.from + 1
		}
	case ir.Rank:
		for i, at := range p.places {
			words[i] = at.peers.from - at.partition.from + 1
		}
	case ir.DenseRank:
		for i, at := range p.places {
			words[i] = at.peerGroup
		}
	case ir.PercentRank:
		for i, at := range p.places {
			floats[i] = float64(at.peers.from-at.partition.from) / float64(max(at.partition.len()-1, 1))
		}
	case ir.CumeDist:
		for i, at := range p.places {
			floats[i] = float64(at.peers.to-at.partition.from) / float64(at.partition.len())
		}
	case ir.Ntile:
		return &f.out, f.ntile(p)
	default:
		return &f.out, f.fetch(p)
	}
	return &f.out, nil
}

// ntile gives the first buckets one row more than the others, if they cannot be equal.
func (f *windowFunction) ntile(p *windowPage) error {
	for i, at := range p.places {
		row := p.first + int64(i) - at.partition.from
		if row == 0 {
			v, j := f.args[0].in(p.Batch, i)
			if f.buckets = v.Words[j]; f.buckets <= 0 && !v.IsNull(j) {
				return pgerr.New(pgerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
			}
		}
		if f.buckets == 0 {
			f.out.SetNull(i)
			continue
		}
		size, larger := at.partition.len()/f.buckets, at.partition.len()%f.buckets
		if row < larger*(size+1) {
			f.out.Words[i] = row/(size+1) + 1
		} else {
			f.out.Words[i] = (row-larger)/size + 1
		}
	}
	return nil
}

// What source returns in place of a row.
const (
	noRow      = -1
	defaultRow = -2
)

// fetch computes the functions that return their argument's value in another row.
func (f *windowFunction) fetch(p *windowPage) error {
	f.values.Reset(f.values.Type, p.Rows)
	f.index = mem.Resize(f.index, p.Rows)
	previous := int64(noRow)
	for i := range f.index {
		row, err := f.source(p, i)
		f.index[i] = int32(i)
		switch {
		case err != nil:
			return err
		case row == noRow:
			f.values.SetNull(i)
		case row == defaultRow:
			v, j := f.args[2].in(p.Batch, i)
			f.values.Set(i, v, j)
		case row == previous:
			f.index[i] = f.index[i-1]
		default:
			at, err := f.cursor.seek(row)
			if err != nil {
				return err
			}
			v, j := f.args[0].in(f.cursor.batch, at)
			f.values.Set(i, v, j)
		}
		if previous = row; int64(len(f.values.Data)) > maxCollectedBytes {
			return errTooMuchData
		}
	}
	f.out.Gather(&f.values, f.index)
	f.out.UnifyScale()
	return nil
}

// source returns the row whose value row i of the page takes.
func (f *windowFunction) source(p *windowPage, i int) (int64, error) {
	n := int64(1)
	if len(f.args) > 1 {
		v, j := f.args[1].in(p.Batch, i)
		if n = v.Words[j]; v.IsNull(j) {
			return noRow, nil
		}
	}
	switch f.kind {
	case ir.LastValue:
		return f.framer.last(i), nil
	case ir.FirstValue, ir.NthValue:
		if n <= 0 {
			return 0, pgerr.New(pgerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
		}
		return f.framer.nth(i, n-1), nil
	case ir.Lag:
		n = -n
	}
	switch row := p.first + int64(i) + n; {
	case p.places[i].partition.has(row):
		return row, nil
	case len(f.args) > 2:
		return defaultRow, nil
	}
	return noRow, nil
}
