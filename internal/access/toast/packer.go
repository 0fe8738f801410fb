package toast

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/sealed"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

type packer struct {
	sealed.Mark
	spool   spool
	method  tableam.Compression
	inherit *tableam.Inheritance
	stats   tableam.LargeStats
	plain   []byte // a value that had to be expanded
}

func (s *store) Packer(o tableam.WriteOptions) tableam.Packer {
	return &packer{spool: spool{store: s, write: o.Write, frozen: o.Frozen}, method: cmp.Or(o.Compression, tableam.LZ4), inherit: o.Inherit}
}

func (p *packer) Stats() tableam.LargeStats { return p.stats }

func (p *packer) Flush() error {
	p.plain = nil
	return p.spool.flush()
}

// policy is what may be done to one value.
type policy struct {
	// method is DefaultCompression if the value must not be compressed.
	method  tableam.Compression
	mayMove bool
	limit   int
}

func (p *packer) Pack(dst []byte, v *vector.Vector, row int, c *tableam.Column, limit int, lastResort bool) ([]byte, bool, error) {
	mode := c.Storage
	how := policy{limit: max(limit, minPackable)}
	how.mayMove = mode == sqltype.Extended || mode == sqltype.External || mode == sqltype.Main && lastResort
	if mode == sqltype.Extended || mode == sqltype.Main {
		how.method = cmp.Or(c.Compression, p.method)
	}
	data := v.Bytes(row)
	if !v.IsPacked(row) {
		return p.packPlain(dst, data, how)
	}
	if source, ok := v.Large.(*store); ok {
		old, err := parse(data)
		if err != nil {
			return dst, false, err
		}
		if source == p.spool.store && old.outOfLine && mode != sqltype.Plain && p.inherit.Take(data) {
			return append(dst, data...), true, nil
		}
		if source == p.spool.store && old.outOfLine && old.id.write == p.spool.write.ID() {
			if err := p.spool.flush(); err != nil {
				return dst, false, err
			}
		}
		if mode != sqltype.Plain && how.keeps(&old) {
			return p.copyStored(dst, source, &old, how)
		}
		if old.form == incompressible {
			how.method = tableam.DefaultCompression
		}
	}
	var err error
	if p.plain, err = v.Large.Read(p.plain[:0], data, 0, vector.MaxValue); err != nil {
		return dst, false, err
	}
	return p.packPlain(dst, p.plain, how)
}

// keeps reports whether a value's chunks can stay as they are.
func (how policy) keeps(v *value) bool {
	if v.form.compressed() {
		return true
	}
	return how.mayMove && v.size > how.limit && (v.form == incompressible || how.method == tableam.DefaultCompression)
}

func (p *packer) copyStored(dst []byte, source *store, old *value, how policy) ([]byte, bool, error) {
	if source != p.spool.store {
		p.stats.Copied++
	}
	b := p.build(dst, old.form, old.size, how)
	b.moved = how.mayMove && old.stored > how.limit
	err := source.eachChunk(old, 0, chunkCount(old.size), func(_ int, chunk []byte, _ *buffers) error { return b.add(chunk) })
	if err != nil {
		p.spool.abandon()
		return dst, false, err
	}
	return p.finish(&b)
}

func (p *packer) packPlain(dst, data []byte, how policy) ([]byte, bool, error) {
	compress := how.method != tableam.DefaultCompression
	if len(data) <= how.limit || !compress && !how.mayMove {
		return append(dst, data...), false, nil
	}
	b := p.build(dst, form(how.method), len(data), how)
	if err := p.addChunks(&b, data, how.method); err != nil {
		p.spool.abandon()
		return dst, false, err
	}
	switch {
	case !b.moved && len(b.out)-b.start >= len(data):
		return append(b.out[:b.start], data...), false, nil
	case !compress:
		b.value.form = untried
	case b.value.stored == len(data):
		b.value.form = incompressible
	}
	return p.finish(&b)
}

func (p *packer) addChunks(b *builder, data []byte, method tableam.Compression) (err error) {
	var c *compressor
	for chunk := range slices.Chunk(data, chunkSize) {
		if method != tableam.DefaultCompression && promising(chunk, method) {
			if c == nil {
				c = compressors.Get().(*compressor)
				p.stats.Compressed++
			}
			if chunk, err = c.compress(chunk, method); err != nil {
				break
			}
		}
		if err = b.add(chunk); err != nil {
			break
		}
	}
	if c != nil {
		compressors.Put(c)
	}
	return err
}

// builder collects the chunks of a value in line, until they pass the limit and
// move out of line.
type builder struct {
	spool *spool
	how   policy
	value value
	// The packed form is out[start:], and its chunks out[body:].
	out         []byte
	start, body int
	moved       bool
}

func (p *packer) build(dst []byte, f form, size int, how policy) builder {
	b := builder{spool: &p.spool, how: how, value: value{form: f, size: size}, start: len(dst)}
	b.out = b.value.appendHeader(dst)
	b.body = len(b.out)
	return b
}

func (b *builder) add(chunk []byte) error {
	b.value.stored += len(chunk)
	if !b.moved {
		at := len(b.out)
		if !b.how.mayMove || at-b.start+len(chunk) <= b.how.limit {
			if b.out = appendChunk(b.out, chunk); !b.how.mayMove || len(b.out)-b.start <= b.how.limit {
				return nil
			}
		}
		b.moved = true
		for rest := b.out[b.body:at]; len(rest) > 0; {
			var earlier []byte
			earlier, rest = cutChunk(rest)
			if err := b.spool.add(earlier); err != nil {
				return err
			}
		}
	}
	return b.spool.add(chunk)
}

func (p *packer) finish(b *builder) ([]byte, bool, error) {
	if !b.moved {
		return b.out, true, nil
	}
	var err error
	if b.value.id, err = p.spool.seal(); err != nil {
		return b.out[:b.start], false, err
	}
	p.stats.OutOfLine++
	b.value.outOfLine = true
	return b.value.appendHeader(b.out[:b.start]), true, nil
}
