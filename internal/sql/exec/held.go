package exec

import (
	"context"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// Held is the rows of a plan that has run to its end. Beyond the first few they are in a spool.
type Held struct {
	// Rows is their number.
	Rows int64

	first []*vector.Batch
	size  int
	rest  *spool
}

// maxUnspooled spares a short statement the cost of a spool.
const maxUnspooled = 64 << 10

// Hold runs a plan and keeps its rows, or with discard only counts them. The result must be closed.
func Hold(ctx context.Context, env *Env, p *plan.Plan, discard bool) (*Held, error) {
	r := newRun(ctx, env, p)
	defer r.close()
	r.expectAll()
	h := new(Held)
	done := false
	defer func() {
		if !done {
			h.Close()
		}
	}()
	err := r.stream(ctx, p.Root, func(b *vector.Batch) error {
		if h.Rows += int64(b.Rows); discard {
			return nil
		}
		if h.rest == nil {
			if h.size += copySize(b); h.size <= maxUnspooled {
				h.first = append(h.first, cloneBatch(b))
				return nil
			}
			h.rest = r.newSpool(p.Root, p.Root.Output())
		}
		return h.rest.add(b)
	})
	if done = err == nil; !done {
		return nil, err
	}
	return h, nil
}

// Each passes the rows to emit in flat, read-only batches. Calls may overlap.
func (h *Held) Each(emit func(*vector.Batch) error) error {
	for _, b := range h.first {
		if err := emit(b); err != nil {
			return err
		}
	}
	if h.rest == nil {
		return nil
	}
	reader := h.rest.reader()
	for i := range h.rest.len() {
		b, err := reader.read(i)
		if err == nil {
			err = emit(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close gives back the memory and the file.
func (h *Held) Close() {
	if h.rest != nil {
		h.rest.close()
	}
}

// stream has the first batches as one morsel, and then those of the spool.
func (h *Held) stream() stream {
	if h.rest == nil {
		return replay(h.first)
	}
	rest := h.rest.stream()
	return stream{1 + rest.morsels, func(w *worker, out consumer) (producer, error) {
		first, err := replay(h.first).open(w, out)
		if err != nil {
			return nil, err
		}
		produce, err := rest.open(w, out)
		return func(morsel int) error {
			if morsel > 0 {
				return produce(morsel - 1)
			}
			return first(0)
		}, err
	}}
}
