package exec

import (
	"context"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// sieve passes the integers that one key of a join's table has, and few others. It
// lets a scan drop rows long before they would reach the join and find no match.
type sieve struct {
	least, most int64
	// words is a bitmap of the range if exact is set. Otherwise it is a Bloom filter
	// that sets three bits of one word for each key.
	words []uint64
	exact bool
}

// newSieve returns an empty sieve for some rows. It may take spare bytes beyond a few for each.
func newSieve(least, most int64, rows, spare int) *sieve {
	s := &sieve{least: least, most: most}
	span := uint64(most - least)
	if s.exact = span/8 <= uint64(sieveBytesPerRow*rows+spare); s.exact {
		s.words = make([]uint64, span/64+1)
	} else {
		s.words = make([]uint64, 1<<bits.Len(uint(rows/4)))
	}
	return s
}

const sieveBytesPerRow = 4

// sieve returns a sieve for one of the table's keys.
func (t *joinTable) sieve(key int) (*sieve, error) {
	least, most := boundsOf(t.keys[key])
	s := newSieve(least, most, t.rows, t.spare)
	s.add(t.keys[key])
	return s, nil
}

// sieve reads the partitions of a join's build side to make a sieve for one of its keys. That is
// cheap beside writing and reading the rows that it drops. It returns nil for want of memory.
func (p *partitions) sieve(w *worker, key int) (*sieve, error) {
	if sieveBytesPerRow*p.rows() > w.share(2*p.keys) {
		return nil, nil
	}
	s := newSieve(p.bounds[key].least, p.bounds[key].most, int(p.rows()), 0)
	for i := range p.parts {
		if err := p.source(w, i)(func(b *vector.Batch) error { s.add(b.Columns[key]); return nil }); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *sieve) add(v *vector.Vector) {
	for i, w := range v.Words {
		switch at := uint64(w - s.least); {
		case v.IsNull(i):
		case s.exact:
			s.words[at/64] |= 1 << (at % 64)
		default:
			word, mask := s.bloom(w)
			*word |= mask
		}
	}
}

func (s *sieve) bloom(x int64) (word *uint64, mask uint64) {
	hash := simd.Mix(0, uint64(x))
	return &s.words[hash>>20&uint64(len(s.words)-1)], 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63)
}

// keep returns, in dst, the rows whose value passes. A NULL may pass.
func (s *sieve) keep(dst, rows []int32, values []int64) []int32 {
	dst = mem.Resize(dst, len(rows))
	n, words, least := 0, s.words, s.least
	if !s.exact {
		for _, row := range rows {
			word, mask := s.bloom(values[row])
			dst[n] = row
			n += int(bit(*word&mask == mask))
		}
		return dst[:n]
	}
	for _, row := range rows {
		if at := uint64(values[row] - least); at/64 < uint64(len(words)) {
			dst[n] = row
			n += int(words[at/64] >> (at % 64) & 1)
		}
	}
	return dst[:n]
}

// placedSieve is a sieve for the column at some position of a scan.
type placedSieve struct {
	*sieve
	at int
}

// A sieve that passes over three quarters of sieveTrial rows is left off for
// sieveRest batches. It is tried again since rows often come sorted.
const (
	sieveTrial = 2 * vector.MaxRows
	sieveRest  = 64
)

func (s placedSieve) apply(out consumer) consumer {
	var (
		result               vector.Batch
		kept                 []int32
		tested, passed, rest int
	)
	return func(b *vector.Batch) error {
		if rest > 0 {
			rest--
			return out(b)
		}
		v := b.Columns[s.at]
		if err := v.Load(); err != nil {
			return err
		}
		kept = s.keep(kept, b.Selection(), v.Words)
		if tested, passed = tested+b.Len(), passed+len(kept); tested >= sieveTrial {
			if 4*passed > 3*tested {
				rest = sieveRest
			}
			tested, passed = 0, 0
		}
		switch len(kept) {
		case 0:
			return nil
		case b.Len():
			return out(b)
		}
		result = vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: kept}
		return out(&result)
	}
}

// buildSieved builds the probing side of a join, whose scans are told the keys that the so many
// rows of its other side have.
func (r *run) buildSieved(ctx context.Context, n *plan.Join, rows int64, sieveOf func(key int) (*sieve, error)) (stream, error) {
	probe := n.Inputs()[0]
	for i, key := range n.ProbeKeys {
		if key.Type.Kind != sqltype.Int || needsUnmatchedProbes(n) {
			continue
		}
		var scans []*plan.Scan
		var places []int
		traceColumn(probe, position(probe.Output(), key.ID), func(scan *plan.Scan, at int) {
			if scan.Rows() >= float64(rows) && at < len(scan.Columns) {
				scans, places = append(scans, scan), append(places, at)
			}
		})
		if len(scans) == 0 {
			continue
		}
		s, err := sieveOf(i)
		if err != nil {
			return stream{}, err
		} else if s == nil {
			break
		}
		if r.sieves == nil {
			r.sieves = map[*plan.Scan][]placedSieve{}
		}
		for j, scan := range scans {
			before := r.sieves[scan]
			r.sieves[scan] = append(slices.Clip(before), placedSieve{s, places[j]})
			defer func() { r.sieves[scan] = before }()
		}
	}
	return r.build(ctx, probe)
}

// traceColumn visits the scans whose rows may be dropped by the value in one column,
// if a node's rows with that value at some position are of no use.
func traceColumn(n plan.Node, at int, visit func(*plan.Scan, int)) {
	if at < 0 {
		return
	}
	follow := func(in plan.Node, id ir.ColumnID) { traceColumn(in, position(in.Output(), id), visit) }
	id := n.Output()[at].ID
	switch n := n.(type) {
	case *plan.Scan:
		visit(n, at)
	case *plan.Filter:
		if !anyVolatile(n.Conditions) {
			follow(n.Inputs()[0], id)
		}
	case *plan.Project:
		if ref, ok := ir.Unlabelled(n.Exprs[at]).(*ir.Ref); ok && !anyVolatile(n.Exprs) {
			follow(n.Inputs()[0], ref.Column.ID)
		}
	case *plan.Aggregate:
		if at < len(n.Keys) {
			follow(n.Inputs()[0], n.Keys[at].ID)
		}
	case *plan.Sort:
		if n.Top == nil {
			follow(n.Inputs()[0], id)
		}
	case *plan.Append:
		for _, in := range n.Inputs() {
			traceColumn(in, at, visit)
		}
	case *plan.Join:
		traceJoin(n, id, follow)
	}
}

// traceJoin follows a column to its side of a join and, if it is a key, to the other
// side as well. A side stays whole if the other's unmatched rows could show the loss.
func traceJoin(n *plan.Join, id ir.ColumnID, follow func(plan.Node, ir.ColumnID)) {
	if anyVolatile(n.Residual) {
		return
	}
	probe, build := n.Inputs()[0], n.Inputs()[1]
	if position(n.Probe, id) >= 0 {
		if n.KeepBuild {
			return
		}
		follow(probe, id)
		if k := position(n.ProbeKeys, id); k >= 0 && !n.Lookup && !needsUnmatchedProbes(n) {
			follow(build, n.BuildKeys[k].ID)
		}
	} else if !n.KeepProbe {
		if !n.Lookup {
			follow(build, id)
		}
		if k := position(n.BuildKeys, id); k >= 0 && !n.KeepBuild && n.Match != plan.BuildAnti {
			follow(probe, n.ProbeKeys[k].ID)
		}
	}
}

func anyVolatile(exprs []ir.Expr) bool {
	return slices.ContainsFunc(exprs, func(e ir.Expr) bool { return ir.Contains(e, ir.IsVolatile) })
}
