package catalog

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/tableam"
)

// A state table keeps the groups of one GROUP BY or DISTINCT of an incremental view. It is
// stored, vacuumed and copied like any table, but is in no schema and in no listing. It goes
// without a word when its view or the type of a column does.

// IsState reports whether the relation is a state table.
func (r *Relation) IsState() bool { return r.Kind == StateTable }

func isState(o Object) bool {
	r, ok := o.(*Relation)
	return ok && r.IsState()
}

// States returns the state tables of a view, in order of creation.
func (t *Txn) States(view OID) (states []*Relation) {
	m := t.image()
	for p := range m.dependentsOf(view) {
		if o := m.object(p.id); isState(o) && ownerOf(o) == view {
			states = append(states, o.(*Relation))
		}
	}
	slices.Reverse(states)
	return states
}

// LockStates is States, with each locked.
func (t *Txn) LockStates(ctx context.Context, view OID, mode lock.Mode) (states []*Relation, _ error) {
	for _, found := range t.States(view) {
		o, err := t.Lock(ctx, found.OID, mode)
		if err != nil {
			return nil, err
		}
		if o != nil {
			states = append(states, o.(*Relation))
		}
	}
	return states, nil
}

// AddState gives a view one more state table, which has no storage yet.
func (t *Txn) AddState(ctx context.Context, view OID, method string, columns []tableam.Column) (*Relation, error) {
	id, err := t.NewID(ctx)
	if err != nil {
		return nil, err
	}
	err = t.Put(ctx, &Relation{
		OID: id, Name: "state_" + strconv.Itoa(int(id)), Kind: StateTable, Persistence: Permanent, Method: method,
		Schema: &tableam.Schema{Columns: columns}, Rules: make([]ColumnRules, len(columns)), Uses: []OID{view},
	})
	if err != nil {
		return nil, err
	}
	return t.Object(id).(*Relation), nil
}
