package index

import (
	"bytes"
	"context"
	"sync"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/internal/extsort"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// BuildOptions says who builds an index, and with what.
type BuildOptions struct {
	Write    tableam.Write
	Budget   *mem.Budget
	TempFile func() (vfs.File, error)
	Workers  int
}

// Builder sorts the entries of an index. Once they are all added, either Finish or
// Each is called, once; and Close always.
type Builder struct {
	index *Index
	opts  BuildOptions
	sort  *extsort.Sort

	mu      sync.Mutex
	workers []*Worker
}

// Worker adds the entries of one goroutine.
type Worker struct{ records *extsort.Writer }

// NewBuilder starts a build.
func (x *Index) NewBuilder(ctx context.Context, o BuildOptions) *Builder {
	return &Builder{index: x, opts: o, sort: extsort.New(ctx, extsort.Options{Budget: o.Budget, TempFile: o.TempFile, Workers: o.Workers})}
}

// Worker returns the adder for one goroutine. It is safe for concurrent use.
func (b *Builder) Worker() *Worker {
	w := &Worker{b.sort.Writer()}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.workers = append(b.workers, w)
	return w
}

// Add copies entries, which have their ids.
func (w *Worker) Add(e *Entries) error {
	for i := range e.Len() {
		buf := e.appendEntry(w.records.Begin(), i)
		w.records.EndKey(buf)
		if err := w.records.End(buf); err != nil {
			return err
		}
	}
	return nil
}

// Close gives back the builder's memory and temporary file.
func (b *Builder) Close() { b.sort.Close() }

// share calls f for the numbers up to n, on the builder's workers.
func (b *Builder) share(ctx context.Context, n int, f func(ctx context.Context, i int) error) error {
	return work.Each(ctx, b.opts.Workers, n, func(ctx context.Context, _, i int) error { return f(ctx, i) })
}

// endInput sorts what the workers still hold, and returns the number of ranges.
func (b *Builder) endInput(ctx context.Context) (int, error) {
	err := b.share(ctx, len(b.workers), func(_ context.Context, i int) error {
		w := b.workers[i]
		err := w.records.Flush()
		w.records = nil
		return err
	})
	if err != nil {
		return 0, err
	}
	return b.sort.Finish(), nil
}

// read calls f with each entry of a range.
func (b *Builder) read(ctx context.Context, n int, f func(entry []byte) error) error {
	r := b.sort.Reader()
	err := r.Seek(n)
	for i := 0; err == nil && r.Valid(); i++ {
		if i%vector.MaxRows == 0 && ctx.Err() != nil {
			return work.Err(ctx)
		}
		entry, _ := r.Record()
		if err = f(entry); err == nil {
			err = r.Next()
		}
	}
	return err
}

// Finish writes the entries bottom-up into the index, which is empty and which
// nobody else reaches. duplicate, unless nil, is told of each two neighbours whose
// keys clash, one call at a time; an error from it ends the build.
func (b *Builder) Finish(ctx context.Context, duplicate func(a, b tableam.RowID) error) error {
	ranges, err := b.endInput(ctx)
	if err != nil {
		return err
	}
	loader, err := b.index.tree.Load(b.opts.Write, ranges)
	if err != nil {
		return err
	}
	err = b.share(ctx, ranges, func(ctx context.Context, i int) error { return b.load(ctx, i, loader.Part(i), duplicate) })
	for i := 1; err == nil && duplicate != nil && i < ranges; i++ {
		_, last := loader.Part(i - 1).Ends()
		first, _ := loader.Part(i).Ends()
		err = b.compare(last, first, duplicate)
	}
	if err != nil {
		return err
	}
	return loader.Finish()
}

func (b *Builder) load(ctx context.Context, n int, part *btree.Part, duplicate func(a, b tableam.RowID) error) error {
	var previous []byte
	add := part.Add
	if duplicate != nil {
		add = func(entry []byte) error {
			if err := b.compare(previous, entry, duplicate); err != nil {
				return err
			}
			previous = append(previous[:0], entry...)
			return part.Add(entry)
		}
	}
	if err := b.read(ctx, n, add); err != nil {
		return err
	}
	return part.Close()
}

// compare reports two neighbouring entries if their keys clash.
func (b *Builder) compare(previous, entry []byte, duplicate func(a, b tableam.RowID) error) error {
	x := b.index
	key, id, _ := x.parse(entry)
	if !bytes.HasPrefix(previous, entry[:key]) || !x.nullsNotDistinct && x.hasNull(entry) {
		return nil
	}
	other, _ := btree.ReadID(previous[key:])
	b.mu.Lock()
	defer b.mu.Unlock()
	return duplicate(other, id)
}

// Each hands the entries to f in sorted batches, and leaves the index alone.
func (b *Builder) Each(ctx context.Context, f func(*Entries) error) error {
	ranges, err := b.endInput(ctx)
	var e Entries
	for i := 0; err == nil && i < ranges; i++ {
		err = b.read(ctx, i, func(entry []byte) error {
			key, id, end := b.index.parse(entry)
			if e.add(entry[:key], entry[end:], id, b.index.hasNull(entry)); e.Len() < vector.MaxRows && len(e.data) < vector.TargetBytes {
				return nil
			}
			defer e.Reset()
			return f(&e)
		})
	}
	if err != nil || e.Len() == 0 {
		return err
	}
	return f(&e)
}
