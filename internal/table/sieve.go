package table

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Refuse is told, in order, of the rows of a batch that are not stored. An error from it
// ends the write.
type Refuse func(row int, reason error) error

// A Sieve is a part that passes over the rows which break a rule of the table. Rules that
// are deferred or that span the statement's rows, like a foreign key to the table itself,
// fail the statement as usual.
type Sieve interface {
	// Sift takes the place of Append. On an OrderedSieve it is Hold, Claim and Store in one.
	Sift(ctx context.Context, b *vector.Batch, refuse Refuse) error
}

// An OrderedSieve is that of a table with unique keys, of which the first row to claim one
// gets it. Only claiming is sequential: parts may hold and store rows at the same time.
type OrderedSieve interface {
	Sieve
	// Hold tests all other rules and keeps a copy of the rows. It returns about how much
	// memory that takes.
	Hold(ctx context.Context, b *vector.Batch, refuse Refuse) (bytes int, err error)
	// Claim settles the keys of the rows that are held. Calls for one writer never overlap.
	Claim(ctx context.Context) error
	// Store stores or refuses the rows that Claim has settled.
	Store(ctx context.Context) error
}

// SieveOf returns the sieve for a part of a writer from Statement.Insert, all of whose
// parts must then be sifted. If the table has a unique index, the writer is not a fresh one.
func SieveOf(p tableam.Part) Sieve {
	switch p := p.(type) {
	case *rowWriter:
		return p
	case *part:
		return p.sieve()
	}
	return openSieve{p}
}

// openSieve is for a table without rules.
type openSieve struct{ tableam.Part }

func (s openSieve) Sift(ctx context.Context, b *vector.Batch, _ Refuse) error {
	return s.Append(ctx, b)
}

func (p *part) sieve() Sieve {
	w := p.writer
	if w.sifting.Do(w.startClaims); w.claims == nil {
		return sieve{p}
	}
	return &orderedSieve{sieve: sieve{p}}
}

type sieve struct{ *part }

// A lot is a batch on its way through a sieve.
type lot struct {
	trial
	// chunk is nil without indexes. Until it is stored, an entry's id is its row's position.
	chunk  *chunk
	refuse Refuse
	// copies has the columns of a lot that is held.
	copies []vector.Vector
}

func (s sieve) Sift(ctx context.Context, b *vector.Batch, refuse Refuse) error {
	l := s.takeLot()
	if err := s.test(ctx, l, b, refuse); err != nil {
		return err
	}
	if s.writer.claims != nil {
		if err := s.writer.claims.settle(ctx, s.hand.workspace, l); err != nil {
			return err
		}
	}
	return s.storeLot(ctx, l)
}

func (s sieve) takeLot() (l *lot) {
	h := s.hand
	if last := len(h.lots) - 1; last >= 0 {
		l, h.lots = h.lots[last], h.lots[:last]
		return l
	}
	return new(lot)
}

// test finds all faults but duplicate keys. Rows that lack a referenced key stay in the
// selection, since being a duplicate is the reason that comes first.
func (s sieve) test(ctx context.Context, l *lot, b *vector.Batch, refuse Refuse) error {
	w, h := s.writer, s.hand
	l.start(b)
	l.refuse, l.chunk = refuse, nil
	if err := h.tryRules(ctx, &l.trial); err != nil || len(l.sound) == 0 {
		return err
	}
	if len(w.indexes) > 0 {
		l.chunk, h.ordinals = w.takeChunk(), mem.Resize(h.ordinals, l.Rows)
		for row := range h.ordinals {
			h.ordinals[row] = tableam.RowID(row)
		}
	}
	for i, ix := range w.indexes {
		err := l.whole(func(b *vector.Batch) error { return h.encode(ctx, ix, b, h.ordinals, &l.chunk.entries[i]) })
		if err != nil {
			return err
		}
	}
	h.referred = mem.Resize(h.referred, len(w.references))
	for i, key := range w.references {
		if len(l.sound) > 0 && w.checksAtOnce(key.constraint) {
			if err := h.tryReference(ctx, key, &h.referred[i], &l.trial); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s sieve) refuseFaulty(ctx context.Context, l *lot) (err error) {
	for row, reason := range l.faults {
		if taken, ok := reason.(keyTaken); ok { //nolint:errorlint // It is never wrapped.
			if reason, err = s.hand.duplicateIn(ctx, taken.in, &l.Batch, row); err != nil {
				return err
			}
		}
		if reason != nil {
			if err := l.refuse(row, reason); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s sieve) storeLot(ctx context.Context, l *lot) error {
	h := s.hand
	if h.lots = append(h.lots, l); l.found > 0 {
		defer clear(l.faults)
		if err := s.refuseFaulty(ctx, l); err != nil {
			return err
		}
	}
	if l.narrow(); len(l.sound) == 0 {
		s.writer.returnChunk(l.chunk)
		return nil
	}
	if l.chunk != nil {
		for i := 0; i < len(l.chunk.entries) && l.Sel != nil; i++ {
			h.renumber(&l.chunk.entries[i], &l.trial)
		}
		s.await(l.chunk, l.Len())
	}
	return s.put(ctx, &l.Batch)
}

// renumber keeps the entries of the sound rows, and gives them their places among those.
func (h *hand) renumber(e *index.Entries, t *trial) {
	kept := &h.entries
	kept.Reset()
	for i, place := 0, 0; i < e.Len(); i++ {
		if row := int32(e.ID(i)); t.faults[row] == nil {
			for t.sound[place] < row {
				place++
			}
			kept.Append(e, i)
			kept.SetID(kept.Len()-1, tableam.RowID(place))
		}
	}
	*e, *kept = *kept, *e
}

// checksAtOnce reports whether a foreign key can be judged row by row: nothing that the
// statement or its transaction has yet to do is meant to supply the key.
func (t *target) checksAtOnce(c *catalog.Constraint) bool {
	s, inserts := t.statement, t.watch.on(catalog.OnInsert)
	return !s.options.Replica && c.Referenced != c.Table && !s.defers(c.OID, c.Deferrable, c.InitiallyDeferred) &&
		(inserts == nil || !inserts.precedesChecks())
}

// tryReference finds the rows whose key the referenced table lacks, and locks the rows that
// the others refer to. known has keys for which that has been done.
func (w *workspace) tryReference(ctx context.Context, key keyShape, known *keyTable, t *trial) error {
	columns, err := w.columnValues(&t.Batch, key.columns)
	if err != nil {
		return err
	}
	c := check{constraint: key.constraint, keys: new(keySet)}
	c.collectReferences(columns)
	met := make([]bool, c.keys.len())
	for i := range met {
		number, _, _ := known.find(c.keys.key(i))
		met[i] = number >= 0
	}
	keys := c.keys.without(met)
	if keys.len() == 0 {
		return nil
	}
	var l *link
	var lacking []bool
	err = w.exprs.exclusively(func() (err error) {
		if l, err = w.statement.openLink(ctx, key.constraint, lock.RowShare); l == nil {
			return err
		}
		defer l.close()
		lacking, err = l.lacking(ctx, keys)
		return err
	})
	if l == nil || err != nil {
		return err
	}
	if known.len() >= earlyKeys {
		known.reset()
	}
	reasons := make([]error, keys.len())
	for i := range reasons {
		if lacking[i] {
			reasons[i] = l.errNotPresent(keys.values, i)
		} else {
			known.add(keys.key(i))
		}
	}
	for i, row := range t.sound {
		if number := keys.numberOf(columns, i); number >= 0 && lacking[number] && t.faults[row] == nil {
			t.fault(int(row), reasons[number])
		}
	}
	return nil
}

// lacking marks the referring keys that the referenced table lacks.
func (l *link) lacking(ctx context.Context, keys *keySet) ([]bool, error) {
	snapshot := l.statement.txn.db.Snapshot()
	defer snapshot.Release()
	marks := make([]bool, keys.len())
	for rest := keys; rest.len() > 0; rest = keys.without(marks) {
		missing, err := l.unmatched(ctx, rest, snapshot)
		if missing == nil {
			return marks, err
		}
		for i := range missing.len() {
			marks[keys.numberOf(original(missing), i)] = true
		}
		// Only a conversion makes one key stand for several.
		if l.child.convert == nil {
			break
		}
	}
	return marks, nil
}

// A held row takes about heldRowSize besides its values, and faultSize more if it is faulty.
const (
	heldRowSize = 48
	faultSize   = 400
)

type orderedSieve struct {
	sieve
	held, settled []*lot
}

func (s *orderedSieve) Hold(ctx context.Context, b *vector.Batch, refuse Refuse) (bytes int, _ error) {
	l := s.takeLot()
	if err := s.test(ctx, l, b, refuse); err != nil {
		return 0, err
	}
	l.copies = mem.Resize(l.copies, len(l.Columns))
	for i := 0; i < len(l.Columns) && len(l.sound) > 0; i++ {
		v, kept := l.Columns[i], &l.copies[i]
		if err := v.Load(); err != nil {
			return 0, err
		}
		kept.Reset(v.Type, 0)
		kept.Append(v, nil)
		l.Columns[i], bytes = kept, bytes+kept.Size()
	}
	s.held = append(s.held, l)
	return bytes + l.Rows*heldRowSize + l.found*faultSize, nil
}

func (s *orderedSieve) Claim(ctx context.Context) error {
	for _, l := range s.held {
		if err := s.writer.claims.settle(ctx, s.hand.workspace, l); err != nil {
			return err
		}
	}
	s.settled, s.held = append(s.settled, s.held...), s.held[:0]
	return nil
}

func (s *orderedSieve) Store(ctx context.Context) error {
	for _, l := range s.settled {
		if err := s.storeLot(ctx, l); err != nil {
			return err
		}
	}
	s.settled = s.settled[:0]
	return nil
}
