package format

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/barge/barge/internal/work"
)

// ForName settles Detected for a file that is to be written.
func (c Compression) ForName(name string) Compression {
	if c != Detected {
		return c
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gz", ".gzip":
		return Gzip
	case ".zst", ".zstd":
		return Zstd
	}
	return Uncompressed
}

// A Compressor makes one gzip member or one zstd frame, since some readers stop after the
// first. It writes only during its own calls, on the caller's goroutine, and in large pieces.
type Compressor interface {
	io.Writer
	Finish() error
	// Abort ends its goroutines and writes nothing. It may follow Finish.
	Abort()
}

// Compress starts a stream that up to workers goroutines compress. For any compression
// but Gzip and Zstd it only buffers.
func Compress(out io.Writer, c Compression, workers int) (Compressor, error) {
	switch workers = max(workers, 1); c {
	case Gzip:
		return &gzipWriter{out: out, blocks: make([]gzipBlock, workers+1)}, nil
	case Zstd:
		return newZstdWriter(out, workers)
	}
	return uncompressed{bufio.NewWriterSize(out, 64<<10)}, nil
}

type uncompressed struct{ *bufio.Writer }

func (u uncompressed) Finish() error { return u.Flush() }
func (uncompressed) Abort()          {}

// A gzip file is made of blocks that are deflated apart, and each end on a whole byte:
//
//	[ header:10 ] [ block ] ... [ final block ] [ CRC-32:4 ] [ length:4 ]
const (
	gzipHeader     = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
	gzipBlockBytes = 1 << 20
)

type gzipWriter struct {
	out io.Writer
	// blocks is a ring, in which the one after those begun is being filled.
	blocks      []gzipBlock
	begun       int
	crc, length uint32
}

type gzipBlock struct {
	text     []byte
	packed   bytes.Buffer
	deflater *flate.Writer
	running  sync.WaitGroup
	err      error
}

func (g *gzipWriter) current() *gzipBlock { return &g.blocks[g.begun%len(g.blocks)] }

func (g *gzipWriter) Write(p []byte) (int, error) {
	g.crc, g.length = crc32.Update(g.crc, crc32.IEEETable, p), g.length+uint32(len(p))
	for rest := p; len(rest) > 0; {
		b := g.current()
		n := min(len(rest), gzipBlockBytes-len(b.text))
		if b.text, rest = append(b.text, rest[:n]...), rest[n:]; len(b.text) == gzipBlockBytes {
			g.begin((*flate.Writer).Flush)
			if err := g.current().drain(g.out); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (g *gzipWriter) begin(end func(*flate.Writer) error) {
	b := g.current()
	if g.begun++; g.begun == 1 {
		b.packed.WriteString(gzipHeader)
	}
	b.running.Go(work.Contained(func() { b.err = work.Protect(func() error { return b.deflate(end) }) }))
}

func (b *gzipBlock) deflate(end func(*flate.Writer) error) (err error) {
	if b.deflater != nil {
		b.deflater.Reset(&b.packed)
	} else if b.deflater, err = flate.NewWriter(&b.packed, flate.DefaultCompression); err != nil {
		return err
	}
	if _, err := b.deflater.Write(b.text); err != nil {
		return err
	}
	return end(b.deflater)
}

// drain writes a block that has been begun, and leaves it empty.
func (b *gzipBlock) drain(out io.Writer) error {
	if b.running.Wait(); b.err != nil {
		return b.err
	}
	b.text = b.text[:0]
	_, err := b.packed.WriteTo(out)
	return err
}

func (g *gzipWriter) Finish() error {
	g.begin((*flate.Writer).Close)
	for i := range g.blocks {
		if err := g.blocks[(g.begun+i)%len(g.blocks)].drain(g.out); err != nil {
			return err
		}
	}
	_, err := g.out.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, g.crc), g.length))
	return err
}

func (g *gzipWriter) Abort() {
	for i := range g.blocks {
		g.blocks[i].running.Wait()
	}
}

// zstdWindow is that of the zstd program. Each worker holds a few times as much.
const zstdWindow = 2 << 20

// zstdWriter keeps the encoder's goroutines away from out.
type zstdWriter struct {
	out     io.Writer
	encoder *zstd.Encoder
	packed  sharedBuffer
	spare   []byte
}

type sharedBuffer struct {
	mu   sync.Mutex
	data []byte
}

func (s *sharedBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data = append(s.data, p...)
	return len(p), nil
}

func (s *sharedBuffer) swap(empty []byte) (full []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	full, s.data = s.data, empty
	return full
}

func newZstdWriter(out io.Writer, workers int) (_ Compressor, err error) {
	z := &zstdWriter{out: out}
	z.encoder, err = zstd.NewWriter(&z.packed, zstd.WithEncoderConcurrency(workers), zstd.WithConcurrentBlocks(true),
		zstd.WithWindowSize(zstdWindow), zstd.WithZeroFrames(true))
	return z, err
}

func (z *zstdWriter) Write(p []byte) (int, error) {
	if _, err := z.encoder.Write(p); err != nil {
		return 0, err
	}
	return len(p), z.drain()
}

func (z *zstdWriter) drain() (err error) {
	if z.spare = z.packed.swap(z.spare[:0]); len(z.spare) > 0 {
		_, err = z.out.Write(z.spare)
	}
	return err
}

func (z *zstdWriter) Finish() error {
	if err := z.encoder.Close(); err != nil {
		return err
	}
	return z.drain()
}

func (z *zstdWriter) Abort() { _ = z.encoder.Close() }
