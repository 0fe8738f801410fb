package command

import (
	"context"
	"errors"
	"sync"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// maxHeldRows is about how many bytes of rows a worker decodes ahead of its turn to claim
// their unique keys. It is enough for a piece of ordinary text.
const maxHeldRows = 64 << 20

// copyPart stores the pieces that one worker decodes, one after another.
type copyPart struct {
	load  *copyLoad
	maker rowMaker

	part   tableam.Part
	number int
	inTurn bool
	// sieve is set with a reject table, and ordered too if the part is to hold its rows back.
	sieve   table.Sieve
	ordered table.OrderedSieve
	// origins has those of the batches that are held, and beyond its length spare ones.
	origins []*origins
	held    int
	// kept stands for the present batch once some of it is held.
	kept *format.Rows
}

func (p *copyPart) open(l *copyLoad, part tableam.Part, number int) *copyPart {
	if p.load == nil {
		p.load = l
		p.maker.start(p)
	}
	p.part, p.number, p.ordered = part, number, nil
	if p.inTurn = number == 0 || l.reader.Workers == 1; l.RejectTable != "" {
		if p.sieve = table.SieveOf(part); !p.inTurn {
			p.ordered, _ = p.sieve.(table.OrderedSieve)
		}
	} else {
		table.NumberRows(part, func(row int) int64 { return p.maker.rows.Origin(row).Line })
	}
	return p
}

func (p *copyPart) Append(ctx context.Context, rows *format.Rows) error {
	p.kept = nil
	if err := p.maker.make(ctx, rows); err != nil || p.held < maxHeldRows {
		return err
	}
	return p.Settle(ctx)
}

// store takes rows of the table, at the positions that they have in the input's batch.
func (p *copyPart) store(ctx context.Context, rows *format.Rows, b *vector.Batch) (err error) {
	p.load.x.copied.Processed.Add(int64(b.Len()))
	switch {
	case p.sieve == nil:
		err = p.part.Append(ctx, b)
	case p.ordered == nil:
		err = p.sieve.Sift(ctx, b, p.refuser(rows))
	default:
		var size int
		size, err = p.ordered.Hold(ctx, b, p.lateRefuser(ctx, p.keep(rows)))
		p.held += size
	}
	if e, ok := errors.AsType[*table.RowError](err); ok {
		return rows.Refuse(e.Row, nil, format.FileFault, err)
	}
	return p.load.duplicate.note(err)
}

func (p *copyPart) refuser(rows *format.Rows) table.Refuse {
	return func(row int, reason error) error {
		p.load.x.copied.Processed.Add(-1)
		return rows.Refuse(row, nil, format.RowFault, reason)
	}
}

// lateRefuser is for rows that are held. A whole piece of them may turn out to be duplicates.
func (p *copyPart) lateRefuser(ctx context.Context, rows *format.Rows) table.Refuse {
	refuse := p.refuser(rows)
	return func(row int, reason error) error {
		if err := refuse(row, reason); err != nil {
			return err
		}
		return rows.Settled(ctx, row)
	}
}

// keep returns a stand-in for a batch, through which its rows can be refused later.
func (p *copyPart) keep(rows *format.Rows) *format.Rows {
	if p.kept != nil {
		return p.kept
	}
	n := len(p.origins)
	if n < cap(p.origins) && p.origins[:n+1][n] != nil {
		p.origins = p.origins[:n+1]
	} else {
		p.origins = append(p.origins, new(origins))
	}
	o := p.origins[n]
	o.copyOf(rows)
	p.kept, p.held = new(*rows), p.held+len(o.text)
	p.kept.Origin, p.kept.Field = o.of, nil
	return p.kept
}

func (p *copyPart) awaitTurn(ctx context.Context) (err error) {
	if !p.inTurn {
		err = p.load.turns.await(ctx, p.number)
		p.inTurn = err == nil
	}
	return err
}

// Settle implements format.Settler.
func (p *copyPart) Settle(ctx context.Context) error {
	if err := p.claim(ctx); err != nil {
		return err
	}
	return p.storeHeld(ctx)
}

func (p *copyPart) claim(ctx context.Context) error {
	if len(p.origins) == 0 {
		return nil
	}
	if err := p.awaitTurn(ctx); err != nil {
		return err
	}
	return p.ordered.Claim(ctx)
}

func (p *copyPart) storeHeld(ctx context.Context) error {
	if len(p.origins) == 0 {
		return nil
	}
	p.origins, p.held = p.origins[:0], 0
	return p.ordered.Store(ctx)
}

func (p *copyPart) Close(ctx context.Context) error {
	if err := p.claim(ctx); err != nil {
		return err
	}
	p.load.turns.pass(p.number)
	if err := p.storeHeld(ctx); err != nil {
		return err
	}
	return p.load.duplicate.note(p.part.Close(ctx))
}

// origins is a copy of where the rows of a batch come from.
type origins struct {
	text []byte
	rows []keptOrigin
}

type keptOrigin struct {
	line int64
	// from is negative if the row has no text.
	from, to int
}

func (o *origins) copyOf(rows *format.Rows) {
	o.text, o.rows = o.text[:0], o.rows[:0]
	for row := range rows.Rows {
		origin := rows.Origin(row)
		kept := keptOrigin{origin.Line, len(o.text), len(o.text) + len(origin.Raw)}
		if origin.Raw == nil {
			kept.from = -1
		}
		o.text, o.rows = append(o.text, origin.Raw...), append(o.rows, kept)
	}
}

func (o *origins) of(row int) format.Origin {
	switch kept := o.rows[row]; {
	case kept.from < 0:
		return format.Origin{Line: kept.line}
	case kept.from == kept.to:
		return format.Origin{Line: kept.line, Raw: []byte{}}
	default:
		return format.Origin{Line: kept.line, Raw: o.text[kept.from:kept.to]}
	}
}

// A turnstile gives the parts of a load their turns, in order. Only a part that needs its turn
// waits for it. One that fails never passes, but then the later ones are cancelled.
type turnstile struct {
	mu sync.Mutex
	// next is the first part that has not passed, and passed has the later ones that have.
	next    int
	passed  map[int]bool
	waiting map[int]chan struct{}
}

func (t *turnstile) await(ctx context.Context, part int) error {
	t.mu.Lock()
	turn := make(chan struct{})
	if t.waiting == nil {
		t.waiting = map[int]chan struct{}{}
	}
	t.waiting[part] = turn
	t.wake()
	t.mu.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
		return work.Err(ctx)
	}
}

// pass says that a part has no more use for its turn, whether or not that has come.
func (t *turnstile) pass(part int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.passed == nil {
		t.passed = map[int]bool{}
	}
	for t.passed[part] = true; t.passed[t.next]; t.next++ {
		delete(t.passed, t.next)
	}
	t.wake()
}

func (t *turnstile) wake() {
	if turn, ok := t.waiting[t.next]; ok {
		close(turn)
		delete(t.waiting, t.next)
	}
}
