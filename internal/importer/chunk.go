package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	maxWorkers = 8
	ctrlZ      = "\x1A"
)

// These are variables so that tests can reach them with small files.
var (
	// maxRecordBytes bounds a row, and so a field.
	maxRecordBytes = 128 << 20
	chunkBytes     = 1 << 20
	// tailBytes is the least that the last chunk has, so that it holds any footer.
	tailBytes = 64 << 10
)

// chunk is a run of whole records.
type chunk struct {
	data []byte
	// offset is its place in the decoded text, and line that of its first record.
	offset, line int64
	last         bool
}

// chunker cuts the text of a file, from its first row of data.
type chunker struct {
	d    *delimited
	text io.Reader
	// rest has been read, and begins the next chunk.
	rest         []byte
	offset, line int64
	done         bool
}

// next reuses the buffer of c.
func (k *chunker) next(c *chunk) error {
	data := append(c.data[:0], k.rest...)
	for want := chunkBytes + 2*tailBytes; ; want = min(2*want, maxRecordBytes+chunkBytes+2*tailBytes) {
		var err error
		if data, k.done, err = fill(k.text, data, want); err != nil {
			return err
		}
		end := k.d.boundary(data, chunkBytes)
		switch {
		case end >= 0 && len(data)-end >= tailBytes:
			k.done = false
		case k.done:
			data = bytes.TrimRight(data, ctrlZ)
			end = len(data)
		case len(data) > maxRecordBytes+chunkBytes+tailBytes:
			return k.tooLong(data)
		default:
			continue
		}
		*c = chunk{data[:end], k.offset, k.line, k.done}
		k.rest, k.offset, k.line = append(k.rest[:0], data[end:]...), k.offset+int64(end), k.line+countLines(c.data)
		return nil
	}
}

// fill reads until there are want bytes, or no more.
func fill(r io.Reader, data []byte, want int) (_ []byte, ended bool, err error) {
	for len(data) < want && err == nil {
		var n int
		data = slices.Grow(data, min(want-len(data), max(len(data), 16<<10)))
		n, err = r.Read(data[len(data):min(cap(data), want)])
		data = data[:len(data)+n]
	}
	if errors.Is(err, io.EOF) {
		return data, true, nil
	}
	return data, false, err
}

func (k *chunker) tooLong(data []byte) error {
	var s splitter
	for s.reset(k.d.dialect, data, k.line); s.next() && !s.unfinished && s.pos <= chunkBytes; {
		continue
	}
	return k.d.src.at(s.line, errTooLong())
}

func errTooLong() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "a row is longer than %d MB, or a quoted field is not closed", maxRecordBytes>>20)
}

// openChunks reads from the first row of data.
func (d *delimited) openChunks(ctx context.Context) (*chunker, io.Closer, error) {
	text, _, err := d.src.openText(ctx, d.o)
	if err != nil {
		return nil, nil, err
	}
	if _, err = io.CopyN(io.Discard, text, d.start); err != nil {
		return nil, nil, errors.Join(err, text.Close())
	}
	return &chunker{d: d, text: text, offset: d.start, line: d.firstLine}, text, nil
}

// A chunkWorker processes chunks in parallel with others, and finishes each in the order of
// the file, while no other does.
type chunkWorker interface {
	process(c *chunk)
	finish(c *chunk) error
}

// eachChunk returns the error of the earliest chunk that has one.
func (d *delimited) eachChunk(ctx context.Context, newWorker func() chunkWorker) error {
	k, file, err := d.openChunks(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	var mu sync.Mutex
	latest := make(chan struct{})
	close(latest)
	take := func(c *chunk) (before, own chan struct{}, err error) {
		mu.Lock()
		defer mu.Unlock()
		if k.done {
			return nil, nil, nil
		}
		err = k.next(c)
		before, latest, k.done = latest, make(chan struct{}), k.done || err != nil
		return before, latest, err
	}
	return work.Parallel(ctx, min(runtime.GOMAXPROCS(0), maxWorkers), func(ctx context.Context, _ int) error {
		var c chunk
		newWorker := sync.OnceValue(newWorker)
		for {
			before, own, err := take(&c)
			if own == nil {
				return nil
			}
			if err == nil {
				newWorker().process(&c)
			}
			select {
			case <-before:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err == nil {
				err = newWorker().finish(&c)
			}
			if err != nil {
				return err
			}
			close(own)
		}
	})
}
