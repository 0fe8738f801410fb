package exec

import (
	"encoding/binary"
	"sync"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

const (
	// memoAfter is the number of runs of a subquery before a worker starts to remember them.
	memoAfter = 8
	// A memo takes up to one of memoParts parts of an operator's share.
	memoParts, memoEntryBytes = 16, 64
)

// memo has the values that a correlated subquery has given, by the exact bytes of the outer
// columns. Workers share it. Once full it keeps what it has.
type memo struct {
	mu     sync.Mutex
	places map[string]int
	values *vector.Vector
	bytes  int64
}

// memoOf is what a run keeps a memo under.
type memoOf struct{ subquery *ir.Subquery }

func (r *run) memoOf(e *ir.Subquery) *memo {
	m, ok := r.subqueries.Load(memoOf{e})
	if !ok {
		m, _ = r.subqueries.LoadOrStore(memoOf{e}, &memo{places: map[string]int{}, values: vector.New(e.Type())})
	}
	return m.(*memo)
}

// appendMemoKey appends what identifies a row of some outer columns.
func appendMemoKey(key []byte, ids []ir.ColumnID, outer []*vector.Vector, row int) []byte {
	for i, v := range outer {
		switch key = binary.AppendUvarint(key, uint64(ids[i])); {
		case v.IsNull(row):
			key = append(key, 0)
		case v.IsSpan(row):
			key = append(binary.AppendUvarint(append(key, 1), uint64(len(v.Bytes(row)))), v.Bytes(row)...)
		default:
			key = binary.AppendVarint(binary.AppendVarint(append(key, 2), int64(v.ScaleAt(row))), v.Words[row])
		}
	}
	return key
}

// recall reports whether a key is known, and then sets a row of out, unless that is nil.
func (m *memo) recall(key []byte, out *vector.Vector, row int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	place, ok := m.places[string(key)]
	if ok && out != nil {
		out.Set(row, m.values, place)
	}
	return ok
}

// remember keeps a row of v, at the expense of scope.
func (m *memo) remember(scope *run, key []byte, v *vector.Vector, row int) {
	bytes := memoEntryBytes + len(key)
	if !v.IsNull(row) && v.IsSpan(row) {
		bytes += len(v.Bytes(row))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bytes+int64(bytes) > min(scope.share(memoParts), maxCollectedBytes) || !scope.env.Budget.TryReserve(int64(bytes)) {
		return
	}
	m.bytes += int64(bytes)
	scope.reserved.Add(int64(bytes))
	m.places[string(key)] = m.values.Len()
	m.values.AppendNull()
	m.values.Set(m.values.Len()-1, v, row)
}
